package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*

private[query] final case class Route(verb: String, path: String)

/** One verb and route of a handler. In all else it reads as the handler does. */
private[query] final class Endpoint(val handler: Routine, val route: Route)
    extends Element(handler.index, "endpoint"):
  def node: Method = handler.node
  def name: String = handler.name

  /** What the `verb` filter sees. */
  def verbs: Seq[String] = if route.verb == RouteRules.AnyVerb then route.verb +: RouteRules.verbs else Seq(route.verb)
