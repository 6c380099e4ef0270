package lessmore.query

import scala.collection.{AbstractIterator, mutable}

/** The elements of one kind, in source order. Each facet gets an index when a filter first needs one. */
private[query] final class Pool(val all: IndexedSeq[Element]):
  private val indexes = mutable.HashMap.empty[String, collection.Map[String, Seq[Element]]]

  lazy val has: collection.Set[Element] = mutable.HashSet.from(all)

  /** Building an index takes a look at every element, which does not pay for sifting a small share of them. */
  def isIndexWorthwhile(facet: String, candidates: Int): Boolean =
    candidates > Pool.Few && (indexes.contains(facet) || candidates > all.size / 8)

  /** All that the patterns can match and perhaps more, unless only a look at each element can tell. */
  def candidates(facet: String, patterns: Seq[String]): Option[Seq[Element]] =
    def index = indexes.getOrElseUpdate(facet, indexed(all)(Facets(facet).keys))
    Facets(facet).keysMatching(patterns, index.keys).map(_.distinct.iterator.flatMap(index).toVector)

private object Pool:
  private val Few = 32

/** The part of a pool that passes some filters. It gathers them until it is read, and then starts from an index. */
private[query] final class Selection(pool: Pool, filters: Vector[(String, Seq[String])] = Vector.empty)
    extends AbstractIterator[Element]:
  private var unread: Option[Iterator[Element]] = None

  def hasNext: Boolean = elements.hasNext
  def next(): Element  = elements.next()

  def narrowed(facet: String, patterns: Seq[String]): Option[Selection] =
    Option.when(unread.isEmpty)(Selection(pool, filters :+ (facet -> patterns)))

  private def elements: Iterator[Element] =
    if unread.isEmpty then
      val tests = filters.map((facet, patterns) => Facets(facet).matcher(patterns))
      unread = Some(candidates.iterator.filter(element => tests.forall(_(element))))
    unread.get

  private def candidates: Seq[Element] =
    val fewest = filters.foldLeft[Seq[Element]](pool.all):
      case (known, (facet, patterns)) =>
        val found = if pool.isIndexWorthwhile(facet, known.size) then pool.candidates(facet, patterns) else None
        found.filter(_.size < known.size).getOrElse(known)
    if fewest eq pool.all then fewest else fewest.distinct.sorted(using Element.inSourceOrder)
