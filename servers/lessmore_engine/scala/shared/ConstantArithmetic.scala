package lessmore.shared

import io.shiftleft.codepropertygraph.generated.Operators

/** Joern's operators on Int, Long, Char, Boolean and String constants, with the JVM's promotion and overflow rules. */
object ConstantArithmetic:
  def applyUnary(operator: String, operand: Any): Option[Any] = operator match
    case Operators.logicalNot => toBoolean(operand).map(!_)
    case Operators.minus      => applyBinary(Operators.subtraction, 0, operand)
    case Operators.plus       => applyBinary(Operators.addition, 0, operand)
    case _                    => None

  def applyBinary(operator: String, first: Any, second: Any): Option[Any] = (first, second) match
    case (Integral(left), Integral(right)) =>
      val isLong = first.isInstanceOf[Long] || second.isInstanceOf[Long]
      applyComparison(operator, left.compare(right))
        .orElse(applyIntegral(operator, left, right).map[Any](result => if isLong then result else result.toInt))
    case (left: Boolean, right: Boolean) =>
      operator match
        case Operators.logicalAnd | Operators.and => Some(left && right)
        case Operators.logicalOr | Operators.or   => Some(left || right)
        case Operators.xor                        => Some(left != right)
        case _                                    => applyComparison(operator, left.compare(right))
    case (_: String, _) | (_, _: String) => Option.when(operator == Operators.addition)(s"$first$second")
    case _                               => None

  /** The truth value of `value` as a condition. */
  def toBoolean(value: Any): Option[Boolean] = PartialFunction.condOpt(value):
    case boolean: Boolean => boolean
    case number: Int      => number != 0

  /** `value` as a variable of the primitive type `typeName` holds it. */
  def convertPrimitive(typeName: String, value: Any): Option[Any] = PartialFunction.condOpt((typeName, value)):
    case ("int", Integral(number))   => number.toInt
    case ("long", Integral(number))  => number
    case ("short", Integral(number)) => number.toShort.toInt
    case ("byte", Integral(number))  => number.toByte.toInt
    case ("char", Integral(number))  => number.toChar
    case ("boolean", _: Boolean)     => value

  private object Integral:
    def unapply(value: Any): Option[Long] = PartialFunction.condOpt(value):
      case number: Int     => number.toLong
      case number: Long    => number
      case character: Char => character.toLong

  private def applyComparison(operator: String, order: Int): Option[Boolean] = PartialFunction.condOpt(operator):
    case Operators.equals            => order == 0
    case Operators.notEquals         => order != 0
    case Operators.lessThan          => order < 0
    case Operators.lessEqualsThan    => order <= 0
    case Operators.greaterThan       => order > 0
    case Operators.greaterEqualsThan => order >= 0

  private def applyIntegral(operator: String, left: Long, right: Long): Option[Long] =
    PartialFunction.condOpt(operator):
      case Operators.addition               => left + right
      case Operators.subtraction            => left - right
      case Operators.multiplication         => left * right
      case Operators.division if right != 0 => left / right
      case Operators.modulo if right != 0   => left % right
      case Operators.and                    => left & right
      case Operators.or                     => left | right
      case Operators.xor                    => left ^ right
