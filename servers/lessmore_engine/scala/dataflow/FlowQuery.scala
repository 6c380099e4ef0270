package lessmore.dataflow

import io.shiftleft.codepropertygraph.generated.nodes.AstNode

/** What a query returns one flow for. */
enum Granularity:
  case Sink, Source, Pair

/** Each node stands for a value. A flow must pass no barrier and, if there are any waypoints, one of those.
  *
  * `isGuarded` selects further barriers. It is asked only about nodes that lie between a source and a sink.
  */
final case class FlowQuery(
    sources: Iterable[AstNode],
    sinks: Iterable[AstNode],
    barriers: Iterable[AstNode] = Nil,
    waypoints: Iterable[AstNode] = Nil,
    granularity: Granularity = Granularity.Sink,
    isGuarded: Option[AstNode => Boolean] = None
)

/** The way that a value takes: `path` starts at `source` and ends at `sink`. */
final case class Flow(source: AstNode, sink: AstNode, path: Seq[AstNode])
