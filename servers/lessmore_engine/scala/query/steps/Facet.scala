package lessmore.query

/** A property of elements that patterns can match. */
private[query] sealed trait Facet:
  def matcher(patterns: Seq[String]): Element => Boolean

  /** What a pattern could say to match an element. */
  def spellings(element: Element): Seq[String]

  /** What an index files an element under. */
  def keys(element: Element): Seq[String]

  /** Those of an index's keys that matching elements can be filed under, if the patterns tell. */
  def keysMatching(patterns: Seq[String], keys: => Iterable[String]): Option[Seq[String]]

private final class TextFacet(extent: Extent, texts: Element => Seq[String]) extends Facet:
  def spellings(element: Element): Seq[String] = texts(element)
  def keys(element: Element): Seq[String]      = texts(element)

  def matcher(patterns: Seq[String]): Element => Boolean =
    val compiled = Patterns(patterns.map(Pattern(_, extent)))
    element => compiled.matchAny(texts(element))

  // Nearly every element has a code of its own, so an index of those would save nothing.
  def keysMatching(patterns: Seq[String], keys: => Iterable[String]): Option[Seq[String]] =
    Option.when(extent != Extent.Anywhere):
      patterns.flatMap: text =>
        val pattern = Pattern(text, extent)
        if extent == Extent.Whole && pattern.isPlain then Seq(text) else keys.filter(pattern.matches)

/** A property whose values are names: a pattern sees the simple ones unless it is qualified itself. */
private final class NameFacet(names: Element => Seq[Name]) extends Facet:
  def spellings(element: Element): Seq[String] = names(element).flatMap(name => name.simple ++ name.qualified.take(1))

  def keys(element: Element): Seq[String] =
    names(element).flatMap(_.simple).flatMap(name =>
      if name.contains('.') then List(name, lastSegment(name)) else List(name)
    )

  def keysMatching(patterns: Seq[String], keys: => Iterable[String]): Option[Seq[String]] =
    val parsed = patterns.map(Pattern(_, Extent.DottedEnd))
    Option.when(parsed.forall(pattern =>
      pattern.simpleName.isDefined || !pattern.isQualified && !pattern.hasParameters
    )):
      parsed.flatMap(pattern => pattern.simpleName.fold(keys.filter(pattern.matches))(Seq(_)))

  def matcher(patterns: Seq[String]): Element => Boolean =
    val (overloads, plain) = patterns.map(Pattern(_, Extent.DottedEnd)).partition(_.hasParameters)
    val (dotted, undotted) = plain.partition(_.isQualified)
    val (full, qualified)  = (Patterns(overloads), Patterns(dotted))
    val simple             = Patterns(undotted)
    element =>
      names(element).exists: name =>
        simple.matchAny(name.simple) || qualified.matchAny(name.qualified) || full.matchAny(name.withParameters)

/** The ways to write one thing's name. */
private[query] final class Name(val simple: Seq[String], qualify: => Seq[String], parameters: => Seq[String] = Nil):
  lazy val qualified: Seq[String] = qualify.distinct
  def withParameters: Seq[String] = for name <- qualified; list <- parameters yield s"$name($list)"
