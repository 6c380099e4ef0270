package lessmore.dataflow

import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.{Limits, Program}
import lessmore.dataflow.lowering.lower
import lessmore.dataflow.paths.{Connection, Endpoint, FlowFinder, PathBuilder}
import lessmore.dataflow.pruning.{ForwardSlice, QueryGraph}
import lessmore.dataflow.solver.{NodeFacts, ProgramModel, QueryDeadline, QueryTimeoutException, TabulationSolver}
import lessmore.semantics.ProgramSemantics

import scala.concurrent.duration.FiniteDuration

/** Answers flow queries about one graph. What it computes serves all later queries, and changes none of their answers. */
final class FlowAnalysis private[dataflow] (createProgram: () => Program):
  def this(semantics: ProgramSemantics) = this(() => Program(semantics, lower))

  private[dataflow] lazy val model = ProgramModel(createProgram())

  private val deadline    = QueryDeadline()
  private var cachedFacts = Option.empty[NodeFacts]

  /** A scan asks about the same sources many times. */
  private var latestSlice = Option.empty[ForwardSlice]

  /** The sources of the query that last timed out. The solver's unfinished work serves only a repetition of it. */
  private var abandonedSources = Option.empty[Set[AstNode]]

  /** How many queries so far had taint that `Limits.MaxSharingCost` stopped. */
  private[lessmore] var limitedQueryCount = 0

  private[lessmore] def withTimeout[A](timeout: FiniteDuration)(computation: => A): A =
    deadline.withTimeout(timeout)(computation)

  private[lessmore] def findFlows(query: FlowQuery): Seq[Flow] = synchronized:
    if query.sources.isEmpty || query.sinks.isEmpty then Nil
    else
      val (graph, connections) = findConnections(query)
      val builder              = PathBuilder(graph)
      for connection <- connections yield
        import connection.{sink, source}
        Flow(source, sink, LazyList.empty.lazyAppendedAll(builder.buildPath(source, connection.transitions(), sink)))

  /** Each step takes about a millisecond, so that idle time can do what first queries otherwise would. */
  private[lessmore] def getLoweringSteps: Iterator[Unit] =
    getMethods.map(method => synchronized(model.program.body(method)): Unit)

  private[lessmore] def getSolvingSteps: Iterator[Unit] = getMethods.flatMap: method =>
    val facts = synchronized(getFacts)
    synchronized(method.parameter.indexGt(0).foreach(facts.getSeeds))
    Iterator.continually(synchronized(facts.solver.solveBatch())).takeWhile(_ => !facts.solver.isComplete) ++ Iterator(
      ()
    )

  private[dataflow] def findConnections(query: FlowQuery): (QueryGraph, Seq[Connection]) =
    if abandonedSources.exists(_ != query.sources.toSet) || getFacts.solver.graph.factCount > Limits.MaxCachedFacts then
      discardFacts()
    abandonedSources = None
    val facts            = getFacts
    val (seeds, forward) = solveForward(facts, query.sources)
    val ends = query.sinks.iterator.distinct.map(sink => sink -> facts.findEnds(sink)).filter(_._2.nonEmpty).toVector
    val waypoints = Option.when(query.waypoints.nonEmpty)(facts.findVertices(query.waypoints))
    val graph = QueryGraph(
      facts.solver.graph,
      forward.facts,
      ends.flatMap(_._2).toArray,
      facts.findVertices(query.barriers),
      waypoints,
      query.isGuarded,
      deadline
    )
    if forward.isLimited then limitedQueryCount += 1
    def toEndpoints(nodes: Seq[(AstNode, Seq[Int])], getState: Int => Option[Int]) =
      nodes.collect { case (node, ids) if ids.exists(graph.contains) => Endpoint(node, ids.flatMap(getState)) }
    val finder =
      FlowFinder(graph, toEndpoints(seeds, graph.getStartState), toEndpoints(ends, graph.getEndState), deadline)
    val connections = query.granularity match
      case Granularity.Sink   => finder.connectEachSink()
      case Granularity.Source => finder.connectEachSource()
      case Granularity.Pair   => finder.connectEachPair()
    (graph, connections)

  private def solveForward(facts: NodeFacts, sources: Iterable[AstNode]): (Seq[(AstNode, Seq[Int])], ForwardSlice) =
    try
      val seeds = sources.iterator.distinct.map(source => source -> facts.getSeeds(source)).toVector
      val ids   = seeds.iterator.flatMap(_._2).toArray
      if !latestSlice.exists(slice => java.util.Arrays.equals(slice.seeds, ids)) then
        latestSlice = Some(ForwardSlice(facts.solver, ids, deadline))
      (seeds, latestSlice.get)
    catch
      case timeout: QueryTimeoutException =>
        abandonedSources = Some(sources.toSet)
        throw timeout
      case error: Throwable =>
        discardFacts() // A fact may have been left without some of its edges.
        throw error

  private[dataflow] def getFacts: NodeFacts =
    if cachedFacts.isEmpty then cachedFacts = Some(NodeFacts(model.program, TabulationSolver(model), deadline))
    cachedFacts.get

  private def discardFacts(): Unit =
    cachedFacts = None
    latestSlice = None

  private def getMethods = model.program.cpg.method.filterNot(_.isExternal)

extension (sinks: IterableOnce[AstNode])
  /** A flow to each of these sinks that one of `sources` reaches without passing a barrier. */
  def flowsFrom(sources: IterableOnce[AstNode], barriers: IterableOnce[AstNode] = Nil)(using
      analysis: FlowAnalysis
  ): Iterator[Flow] =
    analysis.findFlows(FlowQuery(sources.iterator.toSeq, sinks.iterator.toSeq, barriers.iterator.toSeq)).iterator
