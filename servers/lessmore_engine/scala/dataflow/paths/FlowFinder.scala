package lessmore.dataflow.paths

import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.pruning.QueryGraph
import lessmore.dataflow.solver.QueryDeadline

import scala.collection.mutable

/** A source or a sink, and its states in the query's graph. */
private[dataflow] final class Endpoint(val node: AstNode, val states: Seq[Int])

/** A source that reaches a sink. Most paths are never shown, so `transitions` is computed on demand. */
private[dataflow] final class Connection(val source: AstNode, val sink: AstNode, val transitions: () => Seq[Transition])

/** Finds which sources reach which sinks in a query's graph. */
private[dataflow] final class FlowFinder(
    graph: QueryGraph,
    sources: Seq[Endpoint],
    sinks: Seq[Endpoint],
    deadline: QueryDeadline
):
  private var latestSearch = Option.empty[(Endpoint, ShortestPaths)]

  /** For each sink, its nearest source. */
  def connectEachSink(): Seq[Connection] = connectNearest(sources, sinks, isForward = true)

  /** For each source, its nearest sink. */
  def connectEachSource(): Seq[Connection] = connectNearest(sinks, sources, isForward = false)

  /** One search can cover the whole slice, so they start at whichever end needs fewer. */
  def connectEachPair(): Seq[Connection] =
    val pairs =
      if sources.sizeIs < sinks.size then findPairs(sources, sinks, true)
      else findPairs(sinks, sources, false).map(_.swap)
    pairs.map((source, sink) => Connection(source.node, sink.node, () => tracePair(source, sink)))

  private def connectNearest(starts: Seq[Endpoint], goals: Seq[Endpoint], isForward: Boolean) =
    val search        = ShortestPaths(graph, starts.flatMap(_.states), isForward)
    val startsByState = indexByState(starts)
    for goal <- goals; state <- search.findNearest(goal.states) yield
      deadline.check()
      val (start, transitions) = search.tracePath(state)
      val nearest = startsByState(start).map(_.node).minBy(node => (node.lineNumber, node.columnNumber, node.label))
      if isForward then Connection(nearest, goal.node, () => transitions)
      else Connection(goal.node, nearest, () => transitions)

  private def findPairs(starts: Seq[Endpoint], goals: Seq[Endpoint], isForward: Boolean): Seq[(Endpoint, Endpoint)] =
    val goalsByState = indexByState(goals)
    starts.flatMap: start =>
      deadline.check()
      val states = ShortestPaths(graph, start.states, isForward).getAllStates
      states.flatMap(goalsByState.getOrElse(_, Nil)).distinct.map(start -> _)

  /** Rows are ordered by sink, so one search from it serves consecutive rows. */
  private def tracePair(source: Endpoint, sink: Endpoint): Seq[Transition] =
    if !latestSearch.exists(_._1 eq sink) then
      latestSearch = Some(sink -> ShortestPaths(graph, sink.states, isForward = false))
    val search = latestSearch.get._2
    search.tracePath(search.findNearest(source.states).get)._2

  private def indexByState(endpoints: Seq[Endpoint]): mutable.LongMap[List[Endpoint]] =
    val index = mutable.LongMap.empty[List[Endpoint]]
    for endpoint <- endpoints; state <- endpoint.states do index(state) = endpoint :: index.getOrElse(state, Nil)
    index
