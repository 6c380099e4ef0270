package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.Expression
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.guards.AbstractValue.ofCondition
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** Applies the rule of a library method or an operator. */
private trait LibraryRules:
  self: Interpreter =>

  private val literalElements = mutable.HashMap.empty[Expression, Seq[(Expression, AbstractValue)]]

  /** The elements of an argument that is an array or tuple literal, as variable arguments are. */
  protected def unpack(node: Expression, value: AbstractValue): Seq[(Expression, AbstractValue)] =
    literalElements.getOrElse(node, Seq(node -> value))

  protected def applyRule(rule: Rule, invocation: Invocation): AbstractValue =
    val operands = rule.positions.map(invocation.values.getOrElse(_, AbstractValue()))
    val value = findCondition(rule, operands, invocation).orElse(findValue(rule, operands, invocation))
      .getOrElse(throw IllegalArgumentException(s"Unknown operator or wrong operand count in guard rule: $rule"))
    val result = if rule.isNegated then value.negate else value
    if rule.isRequired then state = state.assume(result, true)
    if rule.isRequired then AbstractValue() else result

  private def toRegex(value: AbstractValue): Option[ParsedRegex] = value.shape match
    case Shape.Regex(regex) => Some(regex)
    case _                  => value.text.flatMap(program.parseRegex)

  private def findCondition(rule: Rule, operands: Seq[AbstractValue], invocation: Invocation): Option[AbstractValue] =
    def isCharacter = invocation.arguments.exists((node, value) => (value eq operands.last) && typeOf(node) == "char")
    def search(regex: Option[ParsedRegex], subject: AbstractValue) =
      regex.fold(AbstractValue())(testRegex(_, subject, rule.operator != "finds", rule.operator == "matches"))
    PartialFunction.condOpt((rule.operator, operands)):
      case ("true", Seq(condition))              => condition
      case ("false", Seq())                      => getConstant(false)
      case ("empty", Seq(subject))               => ofCondition(Map(subject -> Knowledge.Unfilled))
      case ("listed", Seq(subject))              => ofCondition(accept(subject))
      case ("equals", Seq(left, right))          => compareEqual(left, right)
      case ("contains", Seq(container, item))    => testContains(container, item, isCharacter)
      case ("starts_with", Seq(subject, prefix)) => testPrefix(subject, prefix, isByComponent = false)
      case ("starts_with", Seq(subject))    => testPrefix(subject, getConstant(rule.parameter), isByComponent = false)
      case ("within", Seq(path, directory)) => testPrefix(path, directory, isByComponent = true)
      case ("ends_with", Seq(subject, suffix)) => testSuffix(subject, suffix)
      case ("has", Seq(subject))               => ofCondition(Map(subject -> vocabulary.getNamed(rule.parameter)))
      case ("index", Seq(container, item)) =>
        AbstractValue(shape = Shape.Index(testContains(container, item, isCharacter)))
      case ("one_of", Seq(subject)) =>
        val options = invocation.arguments.drop(1).map(_._2)
        ofCondition(if options.forall(state.getKnowledge(_).isLiteral) then accept(subject) else Map.empty)
      case ("matches", Seq(subject)) if rule.parameter.nonEmpty => search(program.parseRegex(rule.parameter), subject)
      case ("matches" | "matches_start" | "finds", Seq(regex, subject)) => search(toRegex(regex), subject)
      case ("matches" | "matches_start" | "finds", Seq(matcher)) =>
        state.resolve(matcher).shape match
          case Shape.Matcher(regex, subject) =>
            state = state.mutate(matcher) // The next search continues after this match.
            search(Some(regex), subject)
          case _ => AbstractValue()

  private def findValue(rule: Rule, operands: Seq[AbstractValue], invocation: Invocation): Option[AbstractValue] =
    import invocation.arguments
    def getPart(index: Int)  = arguments.find(_._1.argumentIndex == rule.positions(index)).map(_._1) -> operands(index)
    def derive(shape: Shape) = memoize((rule.operator, operands))(AbstractValue(shape = shape))
    def replaceMatches(subject: AbstractValue, regex: Option[ParsedRegex], replacement: AbstractValue) =
      val hasGroupReference             = replacement.text.exists(text => text.contains('$') || text.contains('\\'))
      def isReplaced(substring: String) = substring.length == 1 && regex.exists(_.alwaysFinds(substring))
      if hasGroupReference then AbstractValue() else replace(subject, isReplaced, replacement)
    PartialFunction.condOpt((rule.operator, operands)):
      case ("same", Seq(value))   => value
      case ("opaque", Seq())      => AbstractValue()
      case ("resolve", Seq(_, _)) => derive(Shape.Joined(operands))
      case ("substring", Seq(text)) =>
        AbstractValue(Knowledge.of(state.getKnowledge(text).commonMask & vocabulary.substringMask))
      case ("normalise", Seq(path)) =>
        val texts = path.texts.map(_.replaceAll("/+$", ""))
        memoize((rule.operator, path))(AbstractValue(texts = texts, shape = Shape.Normalised(path)))
      case ("host", Seq(url))                => derive(Shape.Host(url))
      case ("length", Seq(sequence))         => derive(Shape.Length(sequence))
      case ("element", Seq(sequence, index)) => readElement(sequence, index)
      case ("element", Seq(iterator))        => readElement(iterator, AbstractValue())
      case ("regex", source +: flags) =>
        val prefix = flags.headOption.fold(Option(""))(_.text.filter(_.startsWith("(?")))
        val regex  = for start <- prefix; text <- source.text; parsed <- program.parseRegex(start + text) yield parsed
        AbstractValue(shape = regex.fold(Shape.Plain)(Shape.Regex(_)))
      case ("matcher", Seq(regex, subject)) =>
        AbstractValue(shape = toRegex(regex).fold(Shape.Plain)(Shape.Matcher(_, subject)))
      case ("collection" | "map", Seq()) =>
        val elements = arguments.flatMap(unpack)
        val isMap    = rule.operator == "map"
        if invocation.call.name.startsWith("<operator") then literalElements(invocation.call) = arguments
        val checked = if isMap then elements.grouped(2).map(_.head).toSeq else elements
        if !checked.forall(element => state.getKnowledge(element._2).isLiteral) then AbstractValue()
        else
          AbstractValue(
            Knowledge.Literal,
            shape = Shape.Collection(isMap, elements.forall(_._2.constant.exists(_.isInstanceOf[Int])))
          )
      case ("buffer", Seq()) =>
        val buffer = AbstractValue(shape = Shape.Buffer)
        state = state.mutate(buffer, concatenate(arguments.filter(part => typeOf(part._1) != "int").map(None -> _._2)))
        buffer
      case ("append", Seq(buffer, _)) =>
        state = state.mutate(buffer, concatenate(Seq(None -> state.getContent(buffer), getPart(1))))
        buffer
      case ("content", Seq(buffer)) => state.getContent(buffer)
      case ("concat", Seq(_, _))    => concatenate(Seq(getPart(0), getPart(1)))
      case ("join", Seq()) =>
        arguments.flatMap(unpack).map((node, value) => Some(node) -> value) match
          case Seq((_, only)) => only
          case parts          => concatenate(parts.flatMap(Seq(None -> getConstant(rule.parameter), _)).drop(1))
      case ("format", Seq(template)) =>
        format(template, arguments.filter(_._1.argumentIndex > rule.positions.head).flatMap(unpack), rule.parameter)
      case ("replace", Seq(subject, target, replacement))        => replace(subject, target.text.contains, replacement)
      case ("replace_matches", Seq(subject, regex, replacement)) => replaceMatches(subject, toRegex(regex), replacement)
      case ("replace_matches", Seq(matcher, replacement)) =>
        state.resolve(matcher).shape match
          case Shape.Matcher(regex, subject) => replaceMatches(subject, Some(regex), replacement)
          case _                             => AbstractValue()
      case ("encode", Seq()) =>
        AbstractValue(describeLanguage(program.parseRegex(rule.parameter).get.getLanguage(
          fromStart = true,
          toEnd = true
        )))
      case ("escape", Seq()) => AbstractValue(vocabulary.getNamed(rule.parameter))
      case ("decode", Seq(encoded)) =>
        decodedValues += encoded
        AbstractValue()
