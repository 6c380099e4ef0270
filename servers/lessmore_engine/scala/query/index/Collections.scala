package lessmore.query

import scala.collection.mutable

/** What is reached in one to `depth` steps, the nearest first. */
private[query] def closure[A](start: Iterable[A], depth: Int)(next: A => IterableOnce[A]): Iterable[A] =
  val reached  = mutable.LinkedHashSet.empty[A]
  var frontier = start.toSeq
  var steps    = 0
  while frontier.nonEmpty && steps < depth do
    frontier = frontier.flatMap(next).filter(reached.add)
    steps += 1
  reached

/** The items under each of their keys, in their order. */
private[query] def indexed[A, K](items: Seq[A])(keys: A => IterableOnce[K]): collection.Map[K, Seq[A]] =
  val found = mutable.HashMap.empty[K, List[A]].withDefaultValue(Nil)
  for item <- items.reverseIterator; key <- keys(item).iterator do found(key) ::= item
  found

private[query] def sortedDistinct[A](items: Iterator[A], order: Ordering[A]): Iterator[A] =
  val sorted = items.toVector.sorted(using order)
  sorted.indices.iterator.filter(at => at == 0 || !order.equiv(sorted(at - 1), sorted(at))).map(sorted)

private[query] def lookUp[A](what: String, table: Map[String, A], name: String): A =
  table.getOrElse(
    name,
    throw IllegalArgumentException(s"Unknown $what '$name'. Valid: ${table.keys.toSeq.sorted.mkString(", ")}.")
  )
