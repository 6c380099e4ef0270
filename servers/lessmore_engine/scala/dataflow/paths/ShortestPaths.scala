package lessmore.dataflow.paths

import lessmore.dataflow.graph.Limits
import lessmore.dataflow.pruning.QueryGraph
import lessmore.dataflow.solver.{FactGraph, IntBuffer}

/** One edge of a path, with the states before and after it. */
private[dataflow] final case class Transition(from: Int, edge: Int, to: Int)

/** A breadth-first search from `starts`, which goes only as far as it is asked to.
  *
  * A distance holds the sharing cost in its high bits and a step count in its low bits, so the cheapest path comes first.
  * With a `localFilter`, it keeps to one call of a method and to the transitions that the filter accepts.
  * Fact ids depend on earlier queries. So that paths do not, ties are broken by what the facts say.
  */
private[dataflow] final class ShortestPaths(
    graph: QueryGraph,
    starts: Seq[Int],
    isForward: Boolean,
    localFilter: Option[Transition => Boolean] = None
):
  import graph.facts

  private val CostShift = 24

  private val distances     = DistanceMap()
  private val queue         = IntBuffer()
  private var expandedCount = 0
  private var distance      = 0

  /** The states behind edges that have a cost, by the total cost of reaching them. */
  private lazy val deferred = Array.fill(Limits.MaxSharingCost + 1)(IntBuffer())

  starts.foreach(discover)

  /** Every state that the search reaches. */
  def getAllStates: Iterator[Int] =
    while expandLevel() do ()
    queue.iterator

  def findNearest(goals: Seq[Int]): Option[Int] =
    while goals.nonEmpty && !goals.exists(distances.contains) && expandLevel() do ()
    goals.filter(distances.contains).minOption(using compareStates(_, _))

  /** The start nearest to a reached state, and the transitions between the two in the direction of the flow. */
  def tracePath(goal: Int): (Int, Seq[Transition]) =
    var (state, transitions) = (goal, List.empty[Transition])
    while distances.get(state) > 0 do
      val (edge, previous) = findPredecessor(state)
      transitions ::= (if isForward then Transition(previous, edge, state) else Transition(state, edge, previous))
      state = previous
    (state, if isForward then transitions else transitions.reverse)

  private def findPredecessor(state: Int): (Int, Int) =
    val stateDistance    = distances.get(state)
    var (bestEdge, best) = (FactGraph.None, FactGraph.None)
    forEachNeighbour(state, !isForward): (edge, neighbour) =>
      val neighbourDistance = distances.get(neighbour)
      val isOnPath = neighbourDistance >= 0 && neighbourDistance < stateDistance &&
        (neighbourDistance >> CostShift) + getCost(edge) == stateDistance >> CostShift
      def order = if neighbour != best then compareStates(neighbour, best) else compareEdges(edge, bestEdge)
      if isOnPath && (best == FactGraph.None || order < 0) then
        bestEdge = edge
        best = neighbour
    (bestEdge, best)

  private def forEachNeighbour(state: Int, isForward: Boolean)(visit: (Int, Int) => Unit): Unit = localFilter match
    case None => graph.forEachNeighbour(state, isForward, isLocal = false)(visit)
    case Some(isAllowed) =>
      graph.forEachNeighbour(state, isForward, isLocal = true): (edge, other) =>
        if isAllowed(if isForward then Transition(state, edge, other) else Transition(other, edge, state)) then
          visit(edge, other)

  private def discover(state: Int): Unit = if distances.putIfAbsent(state, distance) then queue.append(state)

  /** Discovers the states at the next distance. Returns false if the search is complete. */
  private def expandLevel(): Boolean =
    val (levelEnd, cost) = (queue.size, distance >> CostShift)
    if expandedCount < levelEnd then
      distance += 1
      while expandedCount < levelEnd do
        forEachNeighbour(queue(expandedCount), isForward): (edge, neighbour) =>
          val edgeCost = getCost(edge)
          if edgeCost == 0 then discover(neighbour)
          else if cost + edgeCost <= Limits.MaxSharingCost then deferred(cost + edgeCost).append(neighbour)
        expandedCount += 1
      true
    else if cost < Limits.MaxSharingCost then
      distance = cost + 1 << CostShift
      deferred(cost + 1).iterator.foreach(discover)
      true
    else false

  private def getCost(edge: Int): Int = FactGraph.getCost(facts.getKind(edge))

  private def compareStates(left: Int, right: Int): Int =
    val byDistance = distances.get(left).compare(distances.get(right))
    val order =
      if byDistance != 0 then byDistance else compareFacts(QueryGraph.getFact(left), QueryGraph.getFact(right))
    if order != 0 then order else left.compare(right)

  private def compareEdges(left: Int, right: Int): Int =
    val (first, second) = (facts.getKind(left), facts.getKind(right))
    if first < 0 || second < 0 then first.compare(second)
    else
      val byExit = compareFacts(facts.getExit(first), facts.getExit(second))
      if byExit != 0 then byExit else compareFacts(facts.getEntry(first), facts.getEntry(second))

  private def compareFacts(left: Int, right: Int): Int =
    def describe(fact: Int) = s"${facts.getTaint(fact)} ${facts.getContext(fact)}"
    val (first, second)     = (facts.getVertex(left), facts.getVertex(right))
    if first eq second then describe(left).compare(describe(right))
    else if first.body eq second.body then first.index.compare(second.index)
    else first.body.toString.compare(second.body.toString)
