package lessmore.semantics

/** One side of a rule, such as `this[1]`: an operand or the result of the call, and the selectors applied to it. */
final case class ModelPath(root: String, selectors: List[String])

object ModelPath:
  private val Selector = """\[\d*\]|\.\w+""".r

  def parse(text: String): ModelPath =
    ModelPath(text.takeWhile(character => character != '[' && character != '.'), Selector.findAllIn(text).toList)

/** One effect of a library method on its operands. docs/flows.md gives the notation. */
enum ModelRule:
  case Copy(from: ModelPath, to: ModelPath)
  case Derive(from: ModelPath, to: ModelPath)

  /** With `zeroArgument`, the rule applies only if the argument at that position is the constant 0. */
  case Clear(path: ModelPath, zeroArgument: Option[Int])
  case Throw(from: ModelPath, exceptionType: String)

  /** The result is a function that calls the operand `first`, and passes what that returns to `second`. */
  case Compose(first: ModelPath, second: ModelPath)

  /** The effects of a method that has no model. */
  case Default

object ModelRule:
  def parse(text: String): ModelRule = text match
    case "usual"                          => Default
    case s"clear $path if $argument is 0" => Clear(ModelPath.parse(path), Some(argument.toInt))
    case s"clear $path"                   => Clear(ModelPath.parse(path), None)
    case s"$first then $second"           => Compose(ModelPath.parse(first), ModelPath.parse(second))
    case s"$from ~> throw$exceptionType"  => Throw(ModelPath.parse(from), exceptionType.trim)
    case s"$from ~> $to"                  => Derive(ModelPath.parse(from), ModelPath.parse(to))
    case s"$from -> $to"                  => Copy(ModelPath.parse(from), ModelPath.parse(to))
    case _                                => throw IllegalStateException(s"Invalid rule in a library model: $text")
