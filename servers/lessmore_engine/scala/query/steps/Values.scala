package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

/** A node at one end of a flow, and the element that rows describe it by. A sink can have its own guards. */
final case class Value private[query] (
    owner: Element,
    node: AstNode,
    private[query] val isGuarded: Option[AstNode => Boolean] = None
)

/** What an element means as a source, a sink, or a place on the way. */
private object Values:
  def produced(element: Element, positions: Seq[String]): Seq[AstNode] = element match
    case _ if positions.nonEmpty       => element.operandsAt(positions)
    case method: Routine               => method.parameters.map(_.node)
    case variable: Variable            => variable.node.referencingIdentifiers.toSeq
    case assignment: Assignment        => assignment.operandsAt(Nil)
    case exit: Exit                    => exit.operandsAt(Nil)
    case clause: CatchClause           => clause.node.ast.isCall.nameExact("<operator>.caught").take(1).toSeq
    case _: TypeElement | _: Statement => within(element, "parameter", "call", "reference")
    case _                             => Seq(element.node)

  def consumed(element: Element, positions: Seq[String]): Seq[AstNode] = element match
    case _ if positions.nonEmpty                 => element.operandsAt(positions)
    case call: CallSite if !call.node.isCall     => Seq(call.node)
    case call: CallSite if call.operands.isEmpty => call.receiver.toSeq
    case method: Routine                         => method.node.ast.isReturn.astChildren.toSeq
    case variable: Variable                      => variable.assignments.flatMap(_.operandsAt(Nil))
    case _: CallSite | _: Assignment | _: Exit   => element.operandsAt(Nil)
    // A comparison's result is a harmless boolean, so ask about what is compared.
    case _: Condition => element.node.ast.isExpression.filterNot(_.isLiteral).toSeq
    case _: Operation => element.operandsAt(Nil)
    case _            => produced(element, Nil)

  def passed(element: Element): Seq[AstNode] = element match
    case method: Routine => element.index.calls.callSites(method).map(_.node)
    case _               => produced(element, Nil)

  private def within(element: Element, kinds: String*): Seq[AstNode] =
    element.node.ast.filter(element.index.visibleAt(_).exists(inner => kinds.contains(inner.kind))).toSeq
