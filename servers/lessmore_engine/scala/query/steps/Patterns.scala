package lessmore.query

import java.util.regex.Pattern as Regex
import scala.collection.mutable

/** How much of a candidate a pattern has to cover. */
private[query] enum Extent:
  case Whole, Anywhere, DottedEnd, PathEnd

/** A name as users write it: exact, with `*` wildcards, or a /regular expression/. */
private[query] final class Pattern(text: String, extent: Extent):
  private val regex = text match
    case Pattern.Slashed(body, flags) =>
      Some(Regex.compile(body, Regex.DOTALL | (if flags.isEmpty then 0 else Regex.CASE_INSENSITIVE)))
    case _ => None
  private val pieces = text.split("\\*", -1)

  val isPlain: Boolean       = regex.isEmpty && pieces.length == 1
  val isQualified: Boolean   = regex.fold(text.contains('.'))(_.pattern.contains("\\."))
  val hasParameters: Boolean = regex.isEmpty && text.endsWith(")") && text.contains('(')

  /** The simple name of everything that this matches, if there is just one. In `a.Outer$Inner` it is not the last. */
  val simpleName: Option[String] =
    val last = Option.when(regex.isEmpty)(text.takeWhile(_ != '(' || !hasParameters)).map(lastSegment)
    last.filterNot(name => name.contains('*') || isQualified && name.contains('$'))

  def matches(candidate: String): Boolean = regex match
    case _ if candidate == text                                               => true
    case Some(regex) if extent == Extent.Anywhere || extent == Extent.PathEnd => regex.matcher(candidate).find()
    case Some(regex) =>
      val anchored = regex.pattern.startsWith("^") || regex.pattern.endsWith("$")
      atSomeStart(candidate): start =>
        val matcher = regex.matcher(candidate).region(start, candidate.length)
        if anchored then matcher.find() else matcher.matches()
    case None if extent == Extent.Anywhere => piecesEnd(candidate, pieces, 0) >= 0
    case None                              => atSomeStart(candidate)(covers(candidate, _))

  private def atSomeStart(candidate: String)(test: Int => Boolean): Boolean =
    val separator = if extent == Extent.PathEnd then '/' else '.'
    def after(position: Int): Boolean =
      val next = candidate.indexOf(separator, position) + 1
      next > 0 && (test(next) || after(next))
    test(0) || extent != Extent.Whole && after(0)

  private val inner = pieces.drop(1).dropRight(1)

  private def covers(candidate: String, start: Int): Boolean =
    candidate.startsWith(pieces.head, start) && {
      val end = piecesEnd(candidate, inner, start + pieces.head.length)
      if pieces.length == 1 then end == candidate.length
      else end >= 0 && end <= candidate.length - pieces.last.length && candidate.endsWith(pieces.last)
    }

  /** Where the pieces end when each is found after the one before, or -1. This never backtracks. */
  private def piecesEnd(candidate: String, expected: Array[String], start: Int): Int =
    expected.foldLeft(start): (position, piece) =>
      val found = if position < 0 then -1 else candidate.indexOf(piece, position)
      if found < 0 then -1 else found + piece.length

private[query] object Pattern:
  private val Slashed = "(?s)/(.+)/(i?)".r

/** Any of several patterns. Names repeat, so each verdict is kept. */
private[query] final class Patterns(patterns: Seq[Pattern]):
  private val verdicts = mutable.HashMap.empty[String, Boolean]

  def matchAny(candidates: => Seq[String]): Boolean =
    patterns.nonEmpty && candidates.exists(name => verdicts.getOrElseUpdate(name, patterns.exists(_.matches(name))))

private[query] def lastSegment(name: String): String = name.substring(name.lastIndexOf('.') + 1)
