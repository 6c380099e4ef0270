package lessmore.query

import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

/** An element that has a value, and no name unless it says so. */
private[query] abstract class Valued(index: SourceIndex, kind: String) extends Element(index, kind):
  def name: String                = ""
  override def types: Seq[String] = Expressions.typeOf(node).toSeq

  protected def numbered(values: Iterator[AstNode]): Seq[(String, AstNode)] =
    values.zipWithIndex.map((value, position) => (position + 1).toString -> value).toSeq

/** A node that is of no kind that users can ask for. */
private[query] final class Other(index: SourceIndex, val node: AstNode) extends Valued(index, "expression"):
  override def code: String = node match
    case reference: MethodRef if reference.code == reference.methodFullName => "<lambda>"
    case _                                                                  => super.code

private[query] final class LiteralValue(index: SourceIndex, val node: Literal) extends Valued(index, "literal"):
  override private[query] def operands: Seq[(String, AstNode)] = numbered(Iterator(node))

private[query] final class Operation(index: SourceIndex, val node: Call) extends Valued(index, "operation"):
  override def name: String = Operation.Symbols(node.name)

  override def types: Seq[String] =
    val tested = if node.name == Operators.instanceOf then node.argument.drop(1).nextOption() else None
    Expressions.typeOf(tested.getOrElse(node)).toSeq

  override private[query] def operands: Seq[(String, AstNode)] =
    numbered(node.argument.filterNot(_.isInstanceOf[TypeRef]))

private[query] object Operation:
  import Operators.*

  val Symbols: Map[String, String] = Map(
    addition -> "+",
    subtraction -> "-",
    multiplication -> "*",
    division -> "/",
    modulo -> "%",
    Operators.equals -> "==",
    notEquals -> "!=",
    lessThan -> "<",
    lessEqualsThan -> "<=",
    greaterThan -> ">",
    greaterEqualsThan -> ">=",
    logicalAnd -> "&&",
    logicalOr -> "||",
    logicalNot -> "!",
    and -> "&",
    or -> "|",
    xor -> "^",
    not -> "~",
    shiftLeft -> "<<",
    arithmeticShiftRight -> ">>",
    logicalShiftRight -> ">>>",
    cast -> "cast",
    instanceOf -> "instanceof",
    conditional -> "?:",
    indexAccess -> "[]",
    indirectIndexAccess -> "[]"
  )
