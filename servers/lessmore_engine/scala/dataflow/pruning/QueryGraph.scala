package lessmore.dataflow.pruning

import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import lessmore.dataflow.graph.Vertex
import lessmore.dataflow.solver.{FactGraph, IntBuffer, QueryDeadline}

import java.util.BitSet

/** The fact graph as one query sees it: sliced, without what its barriers block, and doubled if it has waypoints.
  *
  * A state is a fact together with whether a waypoint has been passed. Without waypoints, that is always so.
  */
private[dataflow] final class QueryGraph(
    val facts: FactGraph,
    reached: BitSet,
    ends: Array[Int],
    barriers: Seq[Vertex],
    waypoints: Option[Seq[Vertex]],
    isGuarded: Option[AstNode => Boolean],
    deadline: QueryDeadline
):
  import QueryGraph.*

  private val blockedFacts  = findVisibleFacts(barriers)
  private val waypointFacts = findVisibleFacts(waypoints.getOrElse(Nil))
  private val slice         = findBackwardSlice(includesCallees = hasRestrictions || isGuarded.isDefined)

  /** Slicing adds the guarded facts to `blockedFacts`. */
  private val isRestricted = hasRestrictions

  private lazy val summaries =
    SummaryCheck(
      facts,
      if isRestricted then slice else findBackwardSlice(includesCallees = true),
      waypointFacts,
      deadline
    )

  def contains(fact: Int): Boolean = slice.get(fact)

  def getStartState(seed: Int): Option[Int] = Option.when(slice.get(seed))(enterState(seed, waypoints.isEmpty))
  def getEndState(end: Int): Option[Int]    = Option.when(slice.get(end))(toState(end, true))

  /** The first and last state of the path inside the callee that a summary edge stands for. */
  def getCalleeStates(from: Int, edge: Int, to: Int): (Int, Int) =
    val summary = facts.getKind(edge)
    (enterState(facts.getEntry(summary), !mustPassWaypoint(from, to)), toState(facts.getExit(summary), true))

  /** The path that a summary edge stands for needs no summary edge of the same rank or a higher one. */
  def getRank(from: Int, edge: Int, to: Int): Int =
    (if mustPassWaypoint(from, to) then summaries.passing else summaries.valid).getRound(facts.getKind(edge))

  /** Calls `visit` with each edge of a state and the state at its other end. `isLocal` keeps to one call of a method. */
  def forEachNeighbour(state: Int, isForward: Boolean, isLocal: Boolean)(visit: (Int, Int) => Unit): Unit =
    val fact = getFact(state)
    facts.forEachEdge(fact, isForward): edge =>
      val kind     = facts.getKind(edge)
      val other    = if isForward then facts.getTarget(edge) else facts.getSource(edge)
      val isInside = if isLocal then kind >= FactGraph.Step && (!isRestricted || slice.get(other)) else slice.get(other)
      if isInside && (kind < 0 || !isRestricted || summaries.valid.contains(kind)) then
        if waypoints.isEmpty then visit(edge, toState(other, true))
        else
          val passes  = waypointFacts.get(facts.getTarget(edge))
          val mayPass = passes || kind >= 0 && summaries.passing.contains(kind)
          if isForward then
            if hasPassed(state) || mayPass then visit(edge, toState(other, true))
            if !hasPassed(state) && !passes then visit(edge, toState(other, false))
          else
            if hasPassed(state) then visit(edge, toState(other, true))
            if (if hasPassed(state) then mayPass else !passes) then visit(edge, toState(other, false))

  private def mustPassWaypoint(from: Int, to: Int): Boolean =
    !hasPassed(from) && hasPassed(to) && !waypointFacts.get(getFact(to))

  private def hasRestrictions: Boolean = blockedFacts.intersects(reached) || waypoints.isDefined

  /** The reached facts that lead to the ends. Checking summaries also needs the facts behind their edges. */
  private def findBackwardSlice(includesCallees: Boolean): BitSet =
    val (visited, pending) = (BitSet(), IntBuffer())
    def discover(fact: Int): Unit = if reached.get(fact) && !visited.get(fact) && !blockedFacts.get(fact) then
      if isGuarded.exists(facts.getVertex(fact).node.exists) && isVisible(fact) then blockedFacts.set(fact)
      else
        visited.set(fact)
        pending.append(fact)
    ends.foreach(discover)
    while pending.size > 0 do
      facts.forEachEdge(pending.removeLast(), isForward = false): edge =>
        discover(facts.getSource(edge))
        if includesCallees && facts.getKind(edge) >= 0 then discover(facts.getExit(facts.getKind(edge)))
    visited

  private def enterState(fact: Int, hasPassed: Boolean): Int = toState(fact, hasPassed || waypointFacts.get(fact))

  private def findVisibleFacts(vertices: Seq[Vertex]): BitSet =
    val visible = BitSet()
    for vertex <- vertices; fact <- facts.getFactsAt(vertex) if isVisible(fact) do visible.set(fact)
    visible

  /** A write that comes after a barrier or waypoint is not affected by it. */
  private def isVisible(fact: Int): Boolean =
    !facts.getTaint(fact).isBackward && facts.getTaint(fact).isPresentAt(facts.getVertex(fact).moment)

private[dataflow] object QueryGraph:
  def getFact(state: Int): Int = state >> 1

  private def hasPassed(state: Int): Boolean              = (state & 1) == 1
  private def toState(fact: Int, hasPassed: Boolean): Int = fact << 1 | (if hasPassed then 1 else 0)
