package lessmore.dataflow.guards

/** What is known about a value: a disjunction of bit masks, each a conjunction of the properties of a [[Vocabulary]]. */
private final case class Knowledge(masks: Set[Long]):
  def isLiteral: Boolean = this == Knowledge.Literal

  def implies(mask: Long): Boolean = masks.forall(own => (own & mask) == mask)

  def &(other: Knowledge): Knowledge =
    if this == other || other == Knowledge.Unknown then this
    else Knowledge.simplify(masks.flatMap(mask => other.masks.map(mask | _)))

  def |(other: Knowledge): Knowledge = if this == other then this else Knowledge.simplify(masks ++ other.masks)

  /** The properties that hold in every alternative. */
  def commonMask: Long = masks.reduce(_ & _)

private object Knowledge:
  private val MaxAlternatives = 8

  val Unknown: Knowledge = of(0L)

  /** Written in the program, so independent of input. Bit 0 belongs to no property. */
  val Literal: Knowledge = of(-1L)

  /** Input that a check has shown to be harmless for every kind of flaw. */
  val Accepted: Knowledge = of(-2L)

  /** Empty when it was tested. Unlike an accepted value, it can be filled afterwards. */
  val Unfilled: Knowledge = of(Long.MaxValue - 1)

  def of(mask: Long): Knowledge = Knowledge(Set(mask))

  private def simplify(masks: Set[Long]): Knowledge =
    val weakest = masks.filterNot(mask => masks.exists(other => other != mask && (mask & other) == other))
    if weakest.sizeIs > MaxAlternatives then of(weakest.reduce(_ & _)) else Knowledge(weakest)

/** Something that can be known about a text. */
private enum Property:
  case Lacks(substring: String)
  case LacksPrefix(prefix: String)
  case HasPrefix(prefix: String)

  /** The text starts with a constant in which `regex` finds a match. */
  case HasPrefixMatching(regex: String)
  case Named(name: String)

/** Numbers the properties that the data mentions. */
private final class Vocabulary(properties: Seq[Property]):
  require(properties.sizeIs <= 62, s"Guards can use 62 properties, but the data has ${properties.size}.")

  def selectMask(predicate: PartialFunction[Property, Boolean]): Long =
    properties.iterator.zipWithIndex.foldLeft(0L):
      case (mask, (property, index)) => if predicate.applyOrElse(property, _ => false) then mask | 2L << index else mask

  def select(predicate: PartialFunction[Property, Boolean]): Knowledge = Knowledge.of(selectMask(predicate))

  def getNamed(name: String): Knowledge = select { case Property.Named(`name`) => true }

  /** The properties of a text whose characters all satisfy `isPossible`. */
  def restrictCharacters(isPossible: Char => Boolean): Knowledge = select:
    case Property.Lacks(substring)    => !substring.forall(isPossible)
    case Property.LacksPrefix(prefix) => !prefix.forall(isPossible)

  def excludeSubstring(excluded: String): Knowledge = select:
    case Property.Lacks(substring)    => substring.contains(excluded)
    case Property.LacksPrefix(prefix) => prefix.contains(excluded)

  def getSubstringMask(text: String): Long = selectMask { case Property.Lacks(substring) => !text.contains(substring) }

  val substringMask: Long = selectMask { case Property.Lacks(_) => true }

  /** Keeps only what `knowledge` says about single characters, which also holds after reordering or removing some. */
  def keepCharacters(knowledge: Knowledge): Knowledge =
    val absent = properties.zipWithIndex.collect:
      case (Property.Lacks(substring), index) if substring.length == 1 && knowledge.implies(2L << index) =>
        substring.head
    restrictCharacters(!absent.contains(_))
