package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.{isGenerated, isLambda}

private[query] final class Exit(index: SourceIndex, val node: AstNode, kind: String) extends Valued(index, kind):
  override def types: Seq[String] = operandElements(Nil).flatMap(_.types)

  override def isWritten: Boolean = super.isWritten && !node.start.isReturn.method.exists(isLambda)

  override private[query] def operands: Seq[(String, AstNode)] = numbered(node.astChildren)

private[query] final class Condition(index: SourceIndex, val node: AstNode, tester: Element)
    extends Valued(index, "condition"):
  override def name: String       = tester.name
  override def isWritten: Boolean = !isGenerated(node) && tester.isWritten

  override private[query] def spelling: Name = tester.spelling

private[query] final class Statement(index: SourceIndex, val node: AstNode) extends Element(index, "statement"):
  val name: String = node match
    case loop: ControlStructure if loop.code.startsWith("for") => "for"
    case structure: ControlStructure                           => structure.controlStructureType.toLowerCase
    case label: JumpTarget                                     => label.name
    case _                                                     => "synchronized"

  override def code: String = if node.isBlock then name else super.code

  override def modifiers: Seq[String] =
    flags("empty" -> node.astChildren.isBlock.toSeq.sortBy(_.order).headOption.exists(isEmptyBlock))

  override private[query] def isHandler: Boolean = name == "finally"

  override private[query] def spelling: Name =
    Name(if Set("for", "while", "do")(name) then Seq(name, "loop") else Seq(name), Nil)

private[query] final class CatchClause(index: SourceIndex, val node: ControlStructure)
    extends Element(index, "catch"):
  private def body = node.astChildren.isBlock

  def name: String                    = body.astChildren.isLocal.name.nextOption().getOrElse("")
  override def modifiers: Seq[String] = flags("empty" -> body.forall(isEmptyBlock))

  override def types: Seq[String] =
    body.astChildren.astChildren.isCall.nameExact("<operator>.caught").argument.flatMap(Expressions.typeOf).toSeq

  override private[query] def isHandler: Boolean = node.astParent.start.isControlStructure.isTry.nonEmpty
