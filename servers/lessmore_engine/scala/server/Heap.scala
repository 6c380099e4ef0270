package lessmore.server

/** Left to itself, Java grows the heap to its limit before it collects what long searches have left behind. */
private final class Heap:
  /** More than the young generation, whose garbage costs nothing. */
  private val Slack = 256L << 20

  /** What was in use after the first request, which loads the graph, or else after the last collection. */
  private var live: Option[Long] = None

  def collectIfGrown(): Unit =
    val isGrown = live.exists(bytes => used > bytes + bytes / 2 + Slack)
    if isGrown then System.gc()
    if isGrown || live.isEmpty then live = Some(used)

  private def used: Long = Runtime.getRuntime.totalMemory - Runtime.getRuntime.freeMemory
