package lessmore.raw

import io.shiftleft.codepropertygraph.generated.nodes.AbstractNode
import lessmore.query.Row
import org.json4s.native.JsonMethods

import scala.collection.immutable.VectorMap
import scala.jdk.CollectionConverters.*

/** Prepares a value for Joern's `toJson`, and keeps the shape that it gives.
  *
  * Left to itself, that step reads any object's private fields by reflection, and fails on a query's own classes.
  */
private object PlainData:
  def of(value: Any): Any = value match
    case null | _: AbstractNode | _: String | _: Number | _: Boolean => value
    case row: Row                                                    => of(row.json)
    case json: ujson.Value                                           => JsonMethods.parse(json.render())
    case option: Option[?]                                           => option.map(of)
    case entries: collection.Map[?, ?]                               => fields(entries.iterator)
    case entries: java.util.Map[?, ?]                                => of(entries.asScala)
    case items: IterableOnce[?]                                      => items.iterator.map(of).toList
    case items: Array[?]                                             => of(items.iterator)
    case (key: String, item)                                         => fields(Iterator(key -> item))
    case record: Product => fields(record.productElementNames.zip(record.productIterator))
    case other           => other.toString

  private def fields(entries: Iterator[(Any, Any)]): Map[String, Any] =
    entries.map((key, item) => String.valueOf(key) -> of(item)).to(VectorMap)
