package lessmore.dataflow.guards

import java.util.regex.Pattern
import scala.collection.immutable.BitSet
import scala.util.Try

/** Over-approximates the texts that a regular expression matches by their ASCII characters and adjacent pairs. */
private final case class RegexLanguage(
    isNullable: Boolean,
    first: BitSet,
    last: BitSet,
    characters: BitSet,
    pairs: Set[(BitSet, BitSet)]
):
  def mayContain(substring: String): Boolean = substring.forall(characters(_)) &&
    substring.lazyZip(substring.drop(1)).forall((left, right) => pairs.exists(pair => pair._1(left) && pair._2(right)))

  def mayStartWith(prefix: String): Boolean = first(prefix.head) && mayContain(prefix)

  def concat(next: RegexLanguage): RegexLanguage = RegexLanguage(
    isNullable && next.isNullable,
    if isNullable then first | next.first else first,
    if next.isNullable then last | next.last else next.last,
    characters | next.characters,
    pairs ++ next.pairs + (last -> next.first)
  )

  def union(other: RegexLanguage): RegexLanguage = RegexLanguage(
    isNullable || other.isNullable,
    first | other.first,
    last | other.last,
    characters | other.characters,
    pairs ++ other.pairs
  )

  def repeat: RegexLanguage       = copy(pairs = pairs + (last -> first))
  def makeOptional: RegexLanguage = copy(isNullable = true)

private object RegexLanguage:
  val EmptyText: RegexLanguage = RegexLanguage(true, BitSet.empty, BitSet.empty, BitSet.empty, Set.empty)
  val AnyText: RegexLanguage   = ofCharacter(_ => true).repeat.makeOptional

  def ofCharacter(isMember: Char => Boolean): RegexLanguage =
    val members = BitSet.fromSpecific((0 until 128).filter(code => isMember(code.toChar)))
    RegexLanguage(false, members, members, members, Set.empty)

/** A regular expression of the analysed program. The constructor throws if it uses unsupported syntax. */
private final class ParsedRegex private (source: String):
  import RegexLanguage.*

  private val compiled = Pattern.compile(source)
  private var position = 0

  /** Whether a match can depend on the text around it. */
  private var hasAssertions = false

  /** Each top-level alternative, and whether it is anchored at the start and at the end. */
  private val alternatives = parseAlternatives()
  require(position == source.length, s"Unbalanced parenthesis at index $position of $source")

  /** The texts that have a match, which must begin at their start if `fromStart`, and cover them if `toEnd` too. */
  def getLanguage(fromStart: Boolean, toEnd: Boolean): RegexLanguage =
    alternatives.map: (language, startAnchor, endAnchor) =>
      val before = if fromStart || startAnchor.nonEmpty then EmptyText else AnyText
      // `$` admits a final line break, which is harmless because nothing can follow it.
      val after = if toEnd || endAnchor.nonEmpty then EmptyText else AnyText
      before.concat(language).concat(after)
    .reduce(_.union(_))

  /** Whether every text that contains `substring` has a non-empty match in it. */
  def alwaysFinds(substring: String): Boolean =
    !hasAssertions && !alternatives.exists(_._1.isNullable) && compiled.matcher(substring).find()

  private def consume(token: Pattern): Option[String] =
    val matcher = token.matcher(source).region(position, source.length)
    Option.when(matcher.lookingAt()):
      position = matcher.end
      matcher.group

  private def parseAlternatives(): List[(RegexLanguage, String, String)] =
    while consume(ParsedRegex.Flags).isDefined do ()
    val startAnchor           = consume(ParsedRegex.StartAnchor).getOrElse("")
    var (language, endAnchor) = (EmptyText, "")
    while position < source.length && !"|)".contains(source(position)) do
      endAnchor = consume(ParsedRegex.EndAnchor).getOrElse("")
      if endAnchor.isEmpty then language = language.concat(parseQuantifier(parseAtom()))
      else hasAssertions = true
    hasAssertions ||= startAnchor.nonEmpty
    val hasMore = source.startsWith("|", position)
    if hasMore then position += 1
    (language, startAnchor, endAnchor) :: (if hasMore then parseAlternatives() else Nil)

  private def parseAtom(): RegexLanguage =
    def parseGroup() =
      val language = parseAlternatives().map(_._1).reduce(_.union(_))
      position += 1
      language
    if consume(ParsedRegex.Assertion).isDefined then
      hasAssertions = true
      if source(position - 1) == '=' || source(position - 1) == '!' then parseGroup()
      EmptyText
    else if consume(ParsedRegex.GroupStart).isDefined then parseGroup()
    else
      val atom = Pattern.compile(consume(ParsedRegex.SingleCharacter).get, Pattern.DOTALL)
      ofCharacter(character => Seq(character.toLower, character.toUpper).exists(c => atom.matcher(c.toString).matches))

  private def parseQuantifier(atom: RegexLanguage): RegexLanguage = consume(ParsedRegex.Quantifier) match
    case None                             => atom
    case Some(s"?$_")                     => atom.makeOptional
    case Some(s"*$_" | s"{0$_" | s"{,$_") => atom.repeat.makeOptional
    case Some(_)                          => atom.repeat

private object ParsedRegex:
  private val Flags       = Pattern.compile("""\(\?[isuU]+\)""")
  private val StartAnchor = Pattern.compile("""\^|\\A""")
  private val EndAnchor   = Pattern.compile("""\$|\\[zZ]""")
  private val Assertion   = Pattern.compile("""\^|\\[AbB]|\(\?<?[=!]""")
  private val GroupStart  = Pattern.compile("""\((?!\?)|\(\?([isuU]*:|<\w+>)""")
  private val Quantifier  = Pattern.compile("""([?*+]|\{[\d,]+\})[?+]?""")

  // Backreferences, quotations and nested classes are unsupported.
  private val SingleCharacter = Pattern.compile(
    """(?s)\[\^?\]?(?:\\.|[^\\\[\]])*+\]|\\[pP]\{\w+\}|\\x\p{XDigit}{2}|\\[u]\p{XDigit}{4}|\\[dDsSwWhRtnrf\W_]|[^\\\[(]"""
  )

  def parse(source: String): Option[ParsedRegex] = Try(new ParsedRegex(source.replace("(?P<", "(?<"))).toOption
