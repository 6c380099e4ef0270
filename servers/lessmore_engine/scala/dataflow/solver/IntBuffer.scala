package lessmore.dataflow.solver

/** A growable array of unboxed integers. Fixed-size chunks avoid copying hundreds of megabytes on growth. */
private[dataflow] final class IntBuffer:
  import IntBuffer.*

  private var chunks = Array(new Array[Int](InitialCapacity))
  private var count  = 0

  def size: Int = count

  def apply(index: Int): Int = chunks(index >>> ChunkBits)(index & ChunkMask)

  def update(index: Int, value: Int): Unit = chunks(index >>> ChunkBits)(index & ChunkMask) = value

  def append(value: Int): Unit =
    val chunk = count >>> ChunkBits
    if chunk == chunks.length then chunks :+= new Array[Int](1 << ChunkBits)
    else if count == chunks(0).length && chunk == 0 then chunks(0) = java.util.Arrays.copyOf(chunks(0), 2 * count)
    update(count, value)
    count += 1

  def removeLast(): Int =
    count -= 1
    apply(count)

  def iterator: Iterator[Int] = Iterator.range(0, count).map(apply)

private[dataflow] object IntBuffer:
  private inline val InitialCapacity = 16
  private inline val ChunkBits       = 16
  private inline val ChunkMask       = (1 << ChunkBits) - 1
