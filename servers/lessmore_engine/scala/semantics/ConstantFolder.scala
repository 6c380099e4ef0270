package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ModifierTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*
import lessmore.shared.ConstantArithmetic

import scala.collection.mutable
import scala.util.Try

/** Folds expressions to an Int, Long, Char, Boolean or String. An expression with side effects never folds. */
final class ConstantFolder(hierarchy: TypeHierarchy, dialect: Dialect):
  private val fieldValues      = mutable.HashMap.empty[Member, Option[Any]]
  private val emptyArrayFields = mutable.HashMap.empty[Member, Boolean]

  private val stringMethodPrefix = dialect.stringType.map(_ + ".")

  export ConstantArithmetic.toBoolean

  /** `getVariable` returns the value of a local variable, if it is constant at `node`. */
  def fold(node: AstNode, getVariable: String => Option[Any] = _ => None): Option[Any] =
    def foldOperand(operand: AstNode) = fold(operand, getVariable)
    node match
      case literal: Literal           => parseLiteral(literal.code)
      case identifier: Identifier     => getVariable(identifier.name)
      case access @ FieldAccess(_, _) => hierarchy.resolveField(access).flatMap(foldField)
      case cast @ Operation(Operators.cast, operands) =>
        operands.lastOption.flatMap(foldOperand).flatMap(convert(typeOf(cast)))
      case Operation(Operators.conditional, List(condition, whenTrue, whenFalse)) =>
        foldOperand(condition).flatMap(toBoolean).flatMap(isTrue => foldOperand(if isTrue then whenTrue else whenFalse))
      case Operation(operator, List(operand)) => foldOperand(operand).flatMap(foldUnary(operator, _))
      case Operation(operator, List(left, right)) =>
        foldOperand(left).flatMap(first => foldOperand(right).flatMap(foldBinary(operator, first, _)))
      case call: Call if stringMethodPrefix.exists(call.methodFullName.startsWith) =>
        val values = operands(call).to(LazyList).map(foldOperand)
        if values.forall(_.isDefined) then dialect.foldStringMethod(call.name, values.flatten.toList) else None
      case _ => None

  def foldBinary(operator: String, left: Any, right: Any): Option[Any] =
    val isSupported = (left, right) match
      case (_: String, _) | (_, _: String) => dialect.hasStringConcatenation
      case (_: Boolean, _: Boolean)        => true
      case _                               => dialect.hasFixedWidthIntegers
    if isSupported then ConstantArithmetic.applyBinary(operator, left, right) else None

  /** `value` as a variable of type `typeName` holds it. */
  def convert(typeName: String)(value: Any): Option[Any] = value match
    case _: String => Option.when(dialect.stringType.contains(typeName))(value)
    case _         => ConstantArithmetic.convertPrimitive(typeName, value)

  /** Whether `field` always holds an array of length 0. Such an array can be shared, but cannot carry a value. */
  def isEmptyArray(field: Member): Boolean = typeOf(field).endsWith("[]") && emptyArrayFields.getOrElseUpdate(
    field,
    getInitializers(field).nonEmpty && getInitializers(field).forall:
      case Operation(Operators.arrayInitializer, elements) => elements.isEmpty
      case Operation(Operators.alloc, length :: _)         => fold(length).contains(0)
      case _                                               => false
  )

  private def foldUnary(operator: String, operand: Any): Option[Any] =
    val isSupported = operator == Operators.logicalNot || dialect.hasFixedWidthIntegers
    if isSupported then ConstantArithmetic.applyUnary(operator, operand) else None

  private def foldField(field: Member): Option[Any] = fieldValues.get(field) match
    case Some(cached) => cached
    case None =>
      fieldValues(field) = None // Ends the recursion if the definitions of constants form a cycle.
      fieldValues(field) = getInitializers(field).map(fold(_).flatMap(convert(typeOf(field)))).distinct match
        case Seq(value) => value
        case _          => None
      fieldValues(field)

  private def getInitializers(field: Member): Seq[Expression] =
    val accesses = if has(field, ModifierTypes.FINAL) then hierarchy.getAccesses(field) else Nil
    accesses.flatMap(access => parent(access).collect { case Assignment(`access`, value) => value })

  private def parseLiteral(code: String): Option[Any] = code match
    case "true" | "True"                                            => Some(true)
    case "false" | "False"                                          => Some(false)
    case s"\"\"\"$_"                                                => None
    case ConstantFolder.RawString(_, text) if dialect.hasRawStrings => Some(text)
    case s"\"$text\""                                               => unescape(text)
    case s"'$text'" if dialect.hasCharacterLiterals                 => unescape(text).filter(_.length == 1).map(_.head)
    case s"'$text'"                                                 => unescape(text)
    case _ if !code.headOption.exists(_.isDigit)                    => None
    case _ =>
      val digits = code.replace("_", "")
      Try(java.lang.Long.decode(digits.stripSuffix("L").stripSuffix("l")).longValue).toOption
        .map[Any](number => if digits.last.toUpper == 'L' then number else number.toInt)

  private def unescape(text: String) =
    val escaped = if dialect.hasRawStrings then ConstantFolder.PlainBackslash.replaceAllIn(text, """$1\\\\""") else text
    Try(escaped.translateEscapes).toOption

private object ConstantFolder:
  private val RawString      = """[rR](["'])(?!\1\1)(.*)\1""".r
  private val PlainBackslash = """(?<!\\)((?:\\\\)*)\\(?![\\'"\nabfnrtvxuUN0-7])""".r
