package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.{Flow, FlowQuery, Granularity}

/** A flow between two elements. */
final class Trace private[query] (val source: Element, val sink: Element, flow: Flow):
  /** The path, from the source's own element to the sink's, which stand for the steps on their lines. */
  def steps: Seq[Element] =
    def beside(end: Element)(step: Element) = step.line == end.line && step.file == end.file
    val path                                = flow.path.map(source.index.written)
    (source +: path.dropWhile(beside(source)).reverse.dropWhile(beside(sink)).reverse) ++ Seq(sink).filter(_ != source)

  override def toString: String = s"$source -> $sink"

extension (elements: Iterator[Element])
  def asSources(positions: String*): Iterator[Value] = valued(elements)(Values.produced(_, positions))
  def asSinks(positions: String*): Iterator[Value]   = valued(elements)(Values.consumed(_, positions))
  def asWaypoints: Iterator[Value]                   = valued(elements)(Values.passed)

extension (sinks: Iterator[Value])
  def owners: Iterator[Element] = sinks.map(_.owner)

  /** Flows to these sinks end at a value that is safe for `flaw`, or that one of the guards has accepted.
    *
    * The guards are operands of calls, which accept them by returning true in `ifTrue` and false in `ifFalse`.
    */
  def guardedBy(ifTrue: Set[Value], ifFalse: Set[Value], flaw: String)(using context: GraphContext): Iterator[Value] =
    def indexByCall(operands: Set[Value], outcome: Boolean) =
      operands.groupMap(_.owner.node)(_.node).transform((_, nodes) => (nodes, outcome))
    val isGuarded = Some(context.guards.createPredicate(flaw, indexByCall(ifTrue, true) ++ indexByCall(ifFalse, false)))
    sinks.map(sink => Value(sink.owner, sink.node, isGuarded))

  /** One trace for each sink that is reached. */
  def tracedFrom(sources: Set[Value], barriers: Set[Value], through: Set[Value])(using GraphContext): Iterator[Trace] =
    sortedDistinct(traces(sinks, sources, barriers, through, Granularity.Sink), bySink)

  /** One trace for each source that reaches any of the sinks. */
  def tracedBackTo(sources: Set[Value], barriers: Set[Value], through: Set[Value])(using
      GraphContext
  ): Iterator[Trace] =
    sortedDistinct(traces(sinks, sources, barriers, through, Granularity.Source), bySource)

  /** One trace for each source of each sink. */
  def tracedFromEach(sources: Set[Value], barriers: Set[Value], through: Set[Value])(using
      GraphContext
  ): Iterator[Trace] =
    sortedDistinct(traces(sinks, sources, barriers, through, Granularity.Pair), bySink.orElse(bySource))

extension (traces: Iterator[Trace])
  def sourceElements: Iterator[Element] = traces.map(_.source)
  def sinkElements: Iterator[Element]   = traces.map(_.sink)

  def flowRows(columns: String*): Iterator[Row] = rowsOf(traces, columns.map(name => name -> Columns.flowReader(name)))

  def sourceRows(columns: String*): Iterator[Row] =
    rowsOf(traces, columns.map(name => name -> Columns.flowReader(s"source.$name")))

private val bySink   = Element.inSourceOrder.on[Trace](_.sink)
private val bySource = Element.inSourceOrder.on[Trace](_.source)

private def rowsOf(traces: Iterator[Trace], readers: Seq[(String, Trace => ujson.Value)]): Iterator[Row] =
  traces.map(trace => Row(readers.map((column, read) => column -> read(trace))))

private def valued(elements: Iterator[Element])(nodes: Element => Seq[AstNode]): Iterator[Value] =
  for element <- elements; node <- nodes(element) yield Value(element, node)

private def traces(
    sinks: Iterator[Value],
    sources: Set[Value],
    barriers: Set[Value],
    through: Set[Value],
    granularity: Granularity
)(using context: GraphContext): Iterator[Trace] =
  val ends        = sinks.toSeq
  val startOwners = indexed(sources.toSeq)(start => Some(start.node))
  val flows = ends.groupBy(_.isGuarded).toSeq.flatMap: (isGuarded, group) =>
    val endOwners = indexed(group)(end => Some(end.node))
    val query =
      FlowQuery(startOwners.keys, endOwners.keys, barriers.map(_.node), through.map(_.node), granularity, isGuarded)
    context.flows.findFlows(query).map(flow => flow -> endOwners(flow.sink))
  // An element can have several values. Its row shows the flow of the first, whatever the order of the hash tables.
  def locate(node: AstNode) = (node.lineNumber, node.columnNumber, node.order)
  for
    (flow, endOwners) <- flows.sortBy((flow, _) => (locate(flow.sink), locate(flow.source))).iterator
    source            <- startOwners(flow.source).map(_.owner).sorted(using Element.inSourceOrder)
    sink              <- endOwners.map(_.owner)
  yield Trace(source, sink, flow)
