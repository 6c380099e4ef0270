package lessmore.query

import scala.collection.mutable

/** One line of an answer. Its cells are worked out when first read, so rows beyond a page cost nothing. */
final class Row private[query] (cells: => Seq[(String, ujson.Value)]):
  private[query] lazy val columns: Seq[(String, ujson.Value)] = cells

  def json: ujson.Value = ujson.Obj.from(columns)

  private[query] def apply(column: String): ujson.Value = lookUp("column", columns.toMap, column)

  override def toString: String = json.render()

private val cellOrder: Ordering[ujson.Value] = (left, right) =>
  (left, right) match
    case (ujson.Num(a), ujson.Num(b)) => a.compareTo(b)
    case (ujson.Str(a), ujson.Str(b)) => a.compareTo(b)
    case _                            => left.render().compareTo(right.render())

extension (rows: Iterator[Row])
  def distinctRows: Iterator[Row] = rows.distinctBy(_.columns)

  /** The distinct rows, each with a `count` of its repeats. */
  def counted: Iterator[Row] =
    val counts = mutable.LinkedHashMap.empty[Seq[(String, ujson.Value)], Int]
    for row <- rows do counts(row.columns) = counts.getOrElse(row.columns, 0) + 1
    counts.iterator.map((columns, count) => Row(columns :+ ("count" -> ujson.Num(count))))

  def countBetween(low: Int, high: Int): Iterator[Row]    = rows.filter(countIn(low, high))
  def countNotBetween(low: Int, high: Int): Iterator[Row] = rows.filterNot(countIn(low, high))

  /** A column with `-` before it descends. Ties keep their order. */
  def orderedBy(columns: String*): Iterator[Row] =
    columns.foldRight(rows.toVector) { (column, sorted) =>
      val order = if column.startsWith("-") then cellOrder.reverse else cellOrder
      sorted.map(row => row(column.stripPrefix("-")) -> row).sortBy(_._1)(using order).map(_._2)
    }.iterator

private def countIn(low: Int, high: Int)(row: Row): Boolean = low <= row("count").num && row("count").num <= high
