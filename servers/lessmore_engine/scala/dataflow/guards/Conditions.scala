package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.Expression
import lessmore.dataflow.guards.AbstractValue.{Gap, ofCondition}
import lessmore.semantics.Syntax.typeOf
import lessmore.shared.ConstantArithmetic

/** Derives what each outcome of a comparison or a test of a text proves. */
private trait Conditions:
  self: Interpreter =>

  private val Comparisons = Set(Operators.equals, Operators.notEquals) ++
    Set(Operators.lessThan, Operators.lessEqualsThan, Operators.greaterThan, Operators.greaterEqualsThan)

  /** The condition of a comparison operator, or None if `operator` is another one. */
  protected def compare(operator: String, operands: Seq[(Expression, AbstractValue)]): Option[AbstractValue] =
    PartialFunction.condOpt(operands):
      case Seq((leftNode, left), (rightNode, right)) if Comparisons(operator) =>
        val (node, subject, other) =
          if right.constant.isEmpty then (rightNode, right, left) else (leftNode, left, right)
        def getOutcome(number: Int, bound: Int) =
          val (first, second) = if right.constant.isEmpty then (bound, number) else (number, bound)
          ConstantArithmetic.applyBinary(operator, first, second).contains(true)
        (subject.shape, other.constant) match
          case (Shape.Index(isFound), Some(bound: Int)) =>
            val ifMissing = getOutcome(-1, bound)
            if Seq(0, bound.max(0), Int.MaxValue).exists(getOutcome(_, bound) == ifMissing) then AbstractValue()
            else if ifMissing then isFound.negate
            else isFound
          case (_, Some(bound: Char)) => testCharacter(subject, character => getOutcome(character.toInt, bound.toInt))
          case (_, Some(bound: Int)) if typeOf(node) == "char" =>
            testCharacter(subject, character => getOutcome(character.toInt, bound))
          case _ if operator == Operators.equals    => compareEqual(left, right)
          case _ if operator == Operators.notEquals => compareEqual(left, right).negate
          case _                                    => AbstractValue()

  private def testCharacter(subject: AbstractValue, predicate: Char => Boolean): AbstractValue = ofCondition(
    Map(subject -> vocabulary.restrictCharacters(predicate)),
    Map(subject -> vocabulary.restrictCharacters(!predicate(_)))
  )

  protected def compareEqual(left: AbstractValue, right: AbstractValue): AbstractValue =
    val (subject, other) = if state.getKnowledge(right).isLiteral then (left, right) else (right, left)
    other.constant match
      case Some(character: Char)                                          => testCharacter(subject, _ == character)
      case Some(outcome: Boolean) if dialect.enforcesDeclaredTypes        => if outcome then subject else subject.negate
      case Some(AbstractValue.Null) if subject.shape == Shape.MatchResult => subject.negate
      case Some(AbstractValue.Null | "") =>
        AbstractValue(whenTrue = subject.factsIfFalse.map(_ + (subject -> Knowledge.Accepted)))
      // A number can be the code of any character.
      case Some(_: Int | _: Long)                   => AbstractValue()
      case _ if state.getKnowledge(other).isLiteral => ofCondition(accept(subject))
      case _ => ofCondition(comparePaths(left, right) ++ comparePaths(right, left))

  /** A normalised path that equals its original had no parent segments. One that equals another is the base itself. */
  private def comparePaths(subject: AbstractValue, other: AbstractValue): Facts = subject.shape match
    case Shape.Normalised(`other`) => Map(other -> vocabulary.excludeSubstring(".."))
    case Shape.Normalised(path)    => markContained(subject, path)
    case _                         => Map.empty

  /** The names that a contained path was joined from do not leave their directory either. */
  private def markContained(normalised: AbstractValue, path: AbstractValue): Facts =
    val names = PartialFunction.condOpt(path.shape) { case Shape.Joined(parts) => parts.tail }.getOrElse(Nil)
    names.map(_ -> vocabulary.excludeSubstring("..")).toMap ++
      Seq(normalised, path).map(_ -> vocabulary.getNamed("contained"))

  /** The facts that follow if `value` is one of the program's constants. */
  protected def accept(value: AbstractValue): Facts = trustHost(value) + (value -> Knowledge.Accepted)

  private def trustHost(value: AbstractValue): Facts = value.shape match
    case Shape.Host(url) => Map(url -> vocabulary.getNamed("trusted_host"))
    case _               => Map.empty

  /** `isCharacter` tells whether `item` is a single character. */
  protected def testContains(container: AbstractValue, item: AbstractValue, isCharacter: Boolean): AbstractValue =
    container.text match
      case Some(text) if isCharacter => testCharacter(item, text.contains(_))
      case Some(text)                => ofCondition(Map(item -> vocabulary.restrictCharacters(text.contains(_))))
      case None if state.getKnowledge(container).isLiteral =>
        if isCharacter then AbstractValue() else ofCondition(accept(item))
      case None => ofCondition(Map.empty, item.text.map(container -> vocabulary.excludeSubstring(_)).toMap)

  protected def testPrefix(subject: AbstractValue, prefix: AbstractValue, isByComponent: Boolean): AbstractValue =
    val ownPrefix = vocabulary.select:
      case Property.HasPrefix(text)          => prefix.text.exists(_.startsWith(text))
      case Property.HasPrefixMatching(regex) => prefix.text.exists(regex.r.unanchored.matches)
    val otherPrefix = vocabulary.select { case Property.LacksPrefix(text) => prefix.text.exists(text.startsWith) }
    val condition   = ofCondition(Map(subject -> ownPrefix), Map(subject -> otherPrefix))
    subject.shape match
      case Shape.Normalised(path) if prefix.text.exists(_.startsWith("..")) =>
        // A normalised path has parent segments only at its start.
        val descends = if prefix.text.contains("..") then vocabulary.excludeSubstring("..") else Knowledge.Unknown
        ofCondition(Map.empty, Map(subject -> descends, path -> descends))
      case Shape.Normalised(path) if isBaseDirectory(prefix, isByComponent) =>
        ofCondition(markContained(subject, path))
      case _ => condition

  /** As a text prefix, `/srv/files` also admits `/srv/files-private`. The root directory admits everything. */
  private def isBaseDirectory(prefix: AbstractValue, isByComponent: Boolean): Boolean =
    // Normalisation removes a final separator.
    def mayEndInSeparator = !prefix.shape.isInstanceOf[Shape.Normalised] && prefix.texts.forall(_.endsWith(Gap))
    prefix.texts.forall(_.exists(!"/\\".contains(_))) && (isByComponent || mayEndInSeparator || endsInSeparator(prefix))

  private def endsInSeparator(value: AbstractValue): Boolean =
    val knowledge = state.getKnowledge(value)
    value.texts.forall(isSeparatorTerminated) || !knowledge.isLiteral && knowledge.implies(separatorSuffix.commonMask)

  protected def isSeparatorTerminated(text: String): Boolean = text.endsWith("/") || text.endsWith("\\")

  protected def separatorSuffix: Knowledge = vocabulary.getNamed("ends_in_separator")

  /** A host that ends in `.example.com` belongs to that domain, and one that ends in `example.com` need not. */
  protected def testSuffix(subject: AbstractValue, suffix: AbstractValue): AbstractValue =
    if suffix.text.exists(isSeparatorTerminated) then ofCondition(Map(subject -> separatorSuffix))
    else ofCondition(if suffix.text.exists(_.matches("""(\.[\w-]+){2,}""")) then trustHost(subject) else Map.empty)

  protected def testRegex(
      regex: ParsedRegex,
      subject: AbstractValue,
      fromStart: Boolean,
      toEnd: Boolean
  ): AbstractValue =
    val whenMissing = vocabulary.select:
      case Property.Lacks(substring)    => !fromStart && regex.alwaysFinds(substring)
      case Property.LacksPrefix(prefix) => !fromStart && regex.alwaysFinds(prefix)
    AbstractValue(
      shape = Shape.MatchResult,
      whenTrue = Some(Map(subject -> describeLanguage(regex.getLanguage(fromStart, toEnd)))),
      whenFalse = Some(Map(subject -> whenMissing))
    )

  protected def describeLanguage(language: RegexLanguage): Knowledge = vocabulary.select:
    case Property.Lacks(substring)    => !language.mayContain(substring)
    case Property.LacksPrefix(prefix) => !language.mayStartWith(prefix)
