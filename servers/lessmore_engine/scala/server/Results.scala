package lessmore.server

import flatgraph.Edge
import io.joern.dataflowengineoss.language.Path
import io.shiftleft.codepropertygraph.generated.nodes.{AbstractNode, StoredNode}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.Flow
import lessmore.query.Row

import scala.jdk.CollectionConverters.*

final class TooLarge(what: String)
    extends RuntimeException(s"The result has more than $what. Narrow the query, or ask for a count or a page.")

/** Turns whatever a query returns into JSON. */
object Results:
  private val MostRows       = 10_000_000
  private val MostCharacters = 50_000_000

  /** Counts every row, but converts only those of the page. */
  def page(result: Any, offset: Int, limit: Int): ujson.Value =
    val converter = Converter()
    val rows      = ujson.Arr()
    var total     = 0
    for row <- rowsOf(result) do
      if total == MostRows then throw TooLarge(f"$MostRows%,d rows")
      if total >= offset && total - offset < limit then rows.arr += converter.json(row)
      total += 1
    ujson.Obj("rows" -> rows, "total" -> total)

  def whole(result: Any): ujson.Value = Converter().json(result)

  private def rowsOf(result: Any): Iterator[Any] = result match
    case Elements(elements) => elements
    case ()                 => Iterator.empty
    case single             => Iterator.single(single)

  private object Elements:
    def unapply(value: Any): Option[Iterator[Any]] = value match
      case elements: IterableOnce[?]       => Some(elements.iterator)
      case elements: Array[?]              => Some(elements.iterator)
      case elements: java.lang.Iterable[?] => Some(elements.iterator.asScala)
      case elements: java.util.Iterator[?] => Some(elements.asScala)
      case entries: java.util.Map[?, ?]    => Some(entries.asScala.iterator)
      case _                               => None

  /** Converts the values of one reply, within the limit on its size. */
  private final class Converter:
    private var characters = 0L

    def json(value: Any): ujson.Value =
      spend(10)
      value match
        case row: Row                      => row.json
        case ready: ujson.Value            => ready
        case null | None | ()              => ujson.Null
        case Some(content)                 => json(content)
        case truth: Boolean                => truth
        case number: Number                => if isExact(number) then number.doubleValue else text(number)
        case characters: CharSequence      => text(characters)
        case node: AbstractNode            => properties(node)
        case edge: Edge                    => json(Map("label" -> edge.label, "src" -> edge.src, "dst" -> edge.dst))
        case path: Path                    => json(path.elements)
        case flow: Flow                    => json(flow.path)
        case entries: collection.Map[?, ?] => ujson.Obj.from(entries.iterator.map((k, v) => key(k) -> json(v)))
        case entries: java.util.Map[?, ?]  => json(entries.asScala)
        case Elements(elements)            => ujson.Arr.from(elements.map(json))
        case tuple: Tuple                  => json(tuple.productIterator)
        case record: Product if record.productArity > 0 =>
          ujson.Obj.from(record.productElementNames.zip(record.productIterator.map(json)))
        case other => text(other)

    private def properties(node: AbstractNode): ujson.Value =
      val own = node.productElementNames.zip(node.productIterator).filter((_, value) => value != None)
      val file = node match
        case stored: StoredNode => stored.file.name.nextOption().map("file" -> _)
        case _                  => None
      ujson.Obj.from((Iterator("label" -> node.label) ++ own ++ file).map((name, value) => name -> json(value)))

    /** A key that is no text is written as its JSON, since a node's own `toString` shows its id. */
    private def key(value: Any): String =
      val converted = json(value)
      converted.strOpt.getOrElse(ujson.write(converted))

    /** JSON has no NaN or infinity, and its readers round large integers. */
    private def isExact(number: Number): Boolean = number match
      case _: java.lang.Double | _: java.lang.Float => number.doubleValue.isFinite
      case _                                        => number.doubleValue.abs < (1L << 53).toDouble

    private def text(value: Any): ujson.Value =
      val written = value.toString
      spend(written.length)
      written

    private def spend(count: Int): Unit =
      characters += count
      if characters > MostCharacters then throw TooLarge(f"$MostCharacters%,d characters")
