package lessmore.dataflow.graph

import scala.collection.mutable

/** A map by the serial numbers of vertices. A body's are neighbours, so most look-ups find their page in the cache. */
final class VertexMap[A <: AnyRef]:
  private val PageSize = 64
  private val pages    = mutable.ArrayBuffer.empty[Array[AnyRef]]

  def get(key: Vertex): Option[A] =
    val page = if key.serial / PageSize < pages.size then pages(key.serial / PageSize) else null
    if page == null then None else Option(page(key.serial % PageSize).asInstanceOf[A])

  def getOrElseUpdate(key: Vertex, create: => A): A =
    val (at, slot) = (key.serial / PageSize, key.serial % PageSize)
    pages.padToInPlace(at + 1, null)
    if pages(at) == null then pages(at) = new Array(PageSize)
    if pages(at)(slot) == null then pages(at)(slot) = create
    pages(at)(slot).asInstanceOf[A]
