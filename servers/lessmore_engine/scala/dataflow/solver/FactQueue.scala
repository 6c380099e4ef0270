package lessmore.dataflow.solver

/** A queue of facts that holds each one at most once. */
private[dataflow] final class FactQueue:
  private val queued            = scala.collection.mutable.BitSet.empty
  private var incoming, current = IntBuffer()

  def isEmpty: Boolean = incoming.size == 0 && current.size == 0

  def add(fact: Int): Unit = if queued.add(fact) then incoming.append(fact)

  /** Facts leave in rounds, so that changes to one fact accumulate before it is processed again. */
  def remove(): Int =
    if current.size == 0 then
      val drained = current
      current = incoming
      incoming = drained
    val fact = current.removeLast()
    queued -= fact
    fact
