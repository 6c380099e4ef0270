package lessmore.dataflow.paths

import lessmore.dataflow.pruning.QueryGraph
import lessmore.dataflow.solver.FactGraph

import scala.collection.mutable

/** Inserts, before each summary edge of a path, the call and the callee's own path. */
private[dataflow] final class SummaryExpansion(graph: QueryGraph):
  import graph.facts

  /** The first and the last state of a path through a callee. */
  private type Passage = (Int, Int)

  /** By passage, and by whether the path keeps to summaries of a lower rank. */
  private val calleePaths = mutable.HashMap.empty[(Passage, Boolean), Seq[Transition]]

  /** The shortest path through a recursive method may be its own summary. Ranks prevent that, but take time to compute. */
  def expand(transitions: Seq[Transition]): Seq[Transition] =
    val shortest = Expansion(isRanked = false)
    val expanded = shortest.expandAll(transitions)
    if shortest.isCircular then Expansion(isRanked = true).expandAll(transitions) else expanded

  private def findPassage(transition: Transition): Option[Passage] =
    val summary = facts.getKind(transition.edge)
    Option.when(summary >= 0 && !facts.getTaint(facts.getExit(summary)).isPending):
      graph.getCalleeStates(transition.from, transition.edge, transition.to)

  private def getRank(transition: Transition): Int =
    if facts.getKind(transition.edge) < 0 then 0 else graph.getRank(transition.from, transition.edge, transition.to)

  private def findPath(passage: Passage, maxRank: Option[Int]): Seq[Transition] =
    val paths =
      ShortestPaths(graph, Seq(passage._2), isForward = false, Some(next => maxRank.forall(getRank(next) <= _)))
    paths.tracePath(paths.findNearest(Seq(passage._1)).get)._2

  private def findCall(from: Int, entry: Int): Transition =
    var callEdge = FactGraph.None
    facts.forEachEdge(QueryGraph.getFact(from), isForward = true): edge =>
      if facts.getKind(edge) == FactGraph.Call && facts.getTarget(edge) == QueryGraph.getFact(entry) then
        callEdge = edge
    Transition(from, callEdge, entry)

  private final class Expansion(isRanked: Boolean):
    var isCircular: Boolean = false

    private val active = mutable.HashSet.empty[Passage]

    /** Each is expanded once, or nested calls could double the path at every level. */
    private val visited = mutable.HashSet.empty[Passage]

    def expandAll(transitions: Seq[Transition]): Seq[Transition] =
      transitions.toVector.flatMap(next => findPassage(next).toSeq.flatMap(expandOne(next, _)) :+ next)

    private def expandOne(transition: Transition, passage: Passage): Seq[Transition] =
      isCircular ||= !isRanked && active(passage)
      if isCircular || !visited.add(passage) then Nil
      else
        val path = calleePaths.getOrElseUpdate(
          (passage, isRanked),
          findPath(passage, Option.when(isRanked)(getRank(transition) - 1))
        )
        active += passage
        val inner = expandAll(path)
        active -= passage
        findCall(transition.from, passage._1) +: inner
