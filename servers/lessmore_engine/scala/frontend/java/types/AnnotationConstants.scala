package lessmore.frontend.java.types

import com.github.javaparser.ast.expr.*
import io.shiftleft.codepropertygraph.generated.Operators
import lessmore.shared.ConstantArithmetic

import scala.jdk.OptionConverters.*

/** Folds the attribute values of annotations, which the graph stores as single literals and not as expressions. */
final class AnnotationConstants(typer: Typer):
  /** `visitedFields` are those whose initializers are being folded, to end the recursion in a cycle. */
  def fold(expression: Expression, visitedFields: Set[FieldInfo] = Set.empty): Option[Any] =
    unenclosed(expression) match
      case literal: StringLiteralExpr    => Some(literal.asString)
      case literal: TextBlockLiteralExpr => Some(literal.asString)
      case literal: CharLiteralExpr      => Some(literal.asChar)
      case literal: BooleanLiteralExpr   => Some(literal.getValue)
      case literal: IntegerLiteralExpr   => Some(literal.asNumber.intValue)
      case literal: LongLiteralExpr      => Some(literal.asNumber.longValue)
      case negation: UnaryExpr if negation.getOperator == UnaryExpr.Operator.MINUS =>
        fold(negation.getExpression, visitedFields).flatMap(ConstantArithmetic.applyUnary(Operators.minus, _))
      case operation: BinaryExpr =>
        for
          operator <- AnnotationConstants.JoernOperators.get(operation.getOperator)
          left     <- fold(operation.getLeft, visitedFields)
          right    <- fold(operation.getRight, visitedFields)
          result   <- ConstantArithmetic.applyBinary(operator, left, right)
        yield result
      case name =>
        typer.meaning(name) match
          case Meaning.Field(field, _, _) if !visitedFields(field) =>
            val value = field.node.flatMap(_.getInitializer.toScala).flatMap(fold(_, visitedFields + field))
            value.flatMap(ConstantArithmetic.convertPrimitive(field.typ.name, _)).orElse(value)
          case _ => None

object AnnotationConstants:
  private val JoernOperators = Map(
    BinaryExpr.Operator.PLUS -> Operators.addition,
    BinaryExpr.Operator.MINUS -> Operators.subtraction,
    BinaryExpr.Operator.MULTIPLY -> Operators.multiplication,
    BinaryExpr.Operator.DIVIDE -> Operators.division
  )
