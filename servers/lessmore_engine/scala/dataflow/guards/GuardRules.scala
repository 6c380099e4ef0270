package lessmore.dataflow.guards

import lessmore.semantics.LibraryModels

import scala.util.matching.Regex

/** What a library method checks or computes. `frameworks/guards.toml` explains the notation. */
private final case class Rule(
    operator: String,
    positions: Seq[Int],
    parameter: String,
    isNegated: Boolean,
    isRequired: Boolean
)

private object Rule:
  private val Notation = """(?s)(require )?(not )?(\w+)((?: \d)*)(?: = (.*))?""".r

  def parse(text: String): Rule = text match
    case Notation(required, negated, operator, positions, parameter) =>
      val indexes = positions.filter(_.isDigit).map(_.asDigit)
      Rule(operator, indexes, Option(parameter).getOrElse(""), negated != null, required != null)
    case _ => throw IllegalArgumentException(s"Invalid guard rule: $text")

/** A value is safe if it has the properties in `mask`, and `prefix` matches the text before it or at its start. */
private final case class SafetyCondition(mask: Long, prefix: Option[(Regex, Long)]):
  def isSatisfied(properties: Long, precedingTexts: Seq[String]): Boolean =
    (properties & mask) == mask && prefix.forall: (regex, prefixMask) =>
      (properties & prefixMask) != 0 || precedingTexts.nonEmpty && precedingTexts.forall(regex.unanchored.matches)

/** The guard data of one language. `data` is the content of `guards/<language>.json`. */
private final class GuardRules(data: ujson.Value):
  private def readStrings(entry: ujson.Value, key: String): Seq[String] = entry(key).arr.toSeq.map(_.str)

  private def readProperties(condition: ujson.Value): Seq[Property] =
    readStrings(condition, "lacks").map(Property.Lacks(_)) ++
      readStrings(condition, "lacks_prefixes").map(Property.LacksPrefix(_)) ++
      condition("starts_with").strOpt.map(Property.HasPrefix(_)) ++ condition("has").strOpt.map(Property.Named(_))

  private def readPrefix(condition: ujson.Value): Option[Property.HasPrefixMatching] =
    condition("after").strOpt.map(Property.HasPrefixMatching(_))

  val vocabulary: Vocabulary =
    val conditions = data("safe_values").obj.values.flatMap(_.arr).toSeq
    val builtIn    = Seq(Property.Named("accepted"), Property.Named("ends_in_separator"), Property.Lacks("%"))
    Vocabulary((builtIn ++ conditions.flatMap(readProperties) ++ conditions.flatMap(readPrefix)).distinct)

  private val conditionsByFlaw = data("safe_values").obj.toMap.transform: (_, conditions) =>
    conditions.arr.toSeq.map: condition =>
      def toMask(properties: Seq[Property]) = vocabulary.selectMask(properties.contains(_))
      val prefix = readPrefix(condition).map(property => (property.regex.r, toMask(Seq(property))))
      SafetyCondition(toMask(readProperties(condition)), prefix)

  /** An accepted value is safe for any `flaw`, also for one without data. */
  def getConditions(flaw: String): Seq[SafetyCondition] =
    SafetyCondition(vocabulary.getNamed("accepted").commonMask, None) +: conditionsByFlaw.getOrElse(flaw, Nil)

  val harmlessTypes: Set[String] = data("harmless_types").arr.flatMap(LibraryModels.expandNames).toSet

  /** The values of a library's constants, by `Type.NAME`. */
  val constants: Map[String, String] = data("constants").obj.toMap.transform((_, value) => value.str)

  private val accessorName = readStrings(data, "accessors").mkString("|").r
  private val mutatorName  = readStrings(data, "mutators").mkString("|").r

  def isAccessor(methodName: String): Boolean = accessorName.matches(methodName)
  def isMutator(methodName: String): Boolean  = mutatorName.matches(methodName)

  private val rules: Map[(String, String), Rule] = (for
    entry               <- data("checks").arr
    (methodNames, text) <- entry("methods").obj
    rule = Rule.parse(text.str)
    typeName   <- entry("types").arr.flatMap(LibraryModels.expandNames)
    methodName <- methodNames.split(' ')
  yield (typeName, methodName) -> rule).toMap

  def findRule(typeNames: Seq[String], methodName: String, arity: Int): Option[Rule] =
    val keys = Seq(s"$methodName/$arity", methodName)
    (typeNames.iterator ++ Iterator(LibraryModels.AnyType)).flatMap(name =>
      keys.flatMap(rules.get(name, _))
    ).nextOption()
