package lessmore.dataflow.paths

/** An unboxed hash map from states to their distances. */
private final class DistanceMap:
  /** Open addressing. A slot holds the key plus one in its high half, and the value in its low half. */
  private var slots = new Array[Long](64)
  private var count = 0

  def contains(key: Int): Boolean = slots(findSlot(key)) != 0

  /** Returns -1 for an absent key. */
  def get(key: Int): Int =
    val entry = slots(findSlot(key))
    if entry == 0 then -1 else entry.toInt

  /** Returns whether the key was absent. */
  def putIfAbsent(key: Int, value: Int): Boolean =
    val slot = findSlot(key)
    slots(slot) == 0 && {
      slots(slot) = (key + 1L) << 32 | value
      count += 1
      if count > slots.length / 2 then grow()
      true
    }

  private def findSlot(key: Int): Int =
    val mask = slots.length - 1
    var slot = key * 0x9e3779b9 >>> Integer.numberOfLeadingZeros(mask)
    while slots(slot) != 0 && slots(slot) >>> 32 != key + 1 do slot = (slot + 1) & mask
    slot

  private def grow(): Unit =
    val previous = slots
    slots = new Array(4 * previous.length)
    var index = 0
    while index < previous.length do
      if previous(index) != 0 then slots(findSlot((previous(index) >>> 32).toInt - 1)) = previous(index)
      index += 1
