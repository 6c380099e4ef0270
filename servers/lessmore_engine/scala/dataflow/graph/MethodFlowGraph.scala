package lessmore.dataflow.graph

import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, Method, MethodParameterIn}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax

import scala.collection.immutable.BitSet
import scala.collection.mutable

/** The places where values enter and leave a body. Parameters have their own index, the receiver 0. */
object Port:
  val Receiver = 0
  val Closure  = -1
  val Result   = -2
  val Thrown   = -3

  /** Stands for each parameter of a callback whose arity is unknown. */
  val Every = -4

/** The value-flow graph of a method, or of the call that a method reference makes. */
final class MethodFlowGraph(val node: AstNode, serials: Iterator[Int], val constantKey: Option[ConstantKey] = None):
  private val vertices = mutable.ArrayBuffer.empty[Vertex]
  private val seed     = node.id.toInt * 92821 + constantKey.hashCode

  val ports: mutable.SortedMap[Int, Vertex] = mutable.SortedMap.empty
  val sites: mutable.Buffer[CallSite]       = mutable.ArrayBuffer.empty

  /** For each argument of a library call, the write by which the call could fill it. */
  val fillings: mutable.Map[Vertex, Write] = mutable.HashMap.empty

  /** Holds the static fields and global variables, as an object holds its fields. */
  val statics: Vertex = vertex(None, "", BitSet.empty)
  val closure: Vertex = open(Port.Closure, None, "")
  val result: Vertex  = open(Port.Result, None, "")
  val thrown: Vertex  = open(Port.Thrown, None, "")

  /** Writes that are always overwritten before the method ends. */
  var undone: BitSet = BitSet.empty

  def vertex(node: Option[AstNode], typeName: String, moment: Moment): Vertex =
    val created = Vertex(this, serials.next(), vertices.size, node, typeName, moment)
    vertices += created
    created

  def open(port: Int, node: Option[AstNode], typeName: String): Vertex =
    val created = vertex(node, typeName, BitSet.empty)
    created.port = Some(port)
    ports(port) = created
    created

  def method: Option[Method] = Some(node).collect { case own: Method => own }

  def parameters: Iterable[(Int, Vertex)] = ports.rangeFrom(1)

  def parameterNamed(name: String): Option[Vertex] = ports.values.find:
    _.node.collect { case parameter: MethodParameterIn => parameter.name }.contains(name)

  /** Dead code has no vertex, and a `finally` block has two for each expression. */
  def verticesOf(node: AstNode): Seq[Vertex] = byNode.getOrElse(Some(node), Nil)

  /** The loads and stores of fields. */
  lazy val accesses: Seq[(Label, Edge)] = vertices.toSeq.flatMap(_.out).flatMap: edge =>
    PartialFunction.condOpt(edge.step):
      case Step.Load(label) if label.isField     => label -> edge
      case Step.Store(label, _) if label.isField => label -> edge

  /** The loads and stores of a method that returns a container's element or else puts one there, as a cache does. */
  lazy val cacheAccesses: Set[Edge] =
    def identifyContainer(value: Vertex): Any =
      value.identity.in.map(_.step).collectFirst { case Step.Load(field) if field.isField => field }.getOrElse(
        value.identity
      )
    def findLoads(value: Vertex) = value.localRoots.flatMap(_.in).filter(_.step.isInstanceOf[Step.Load])
    def accessesElement(edge: Edge) = edge.step match
      case Step.Load(label)     => label.isElement
      case Step.Store(label, _) => label.isElement
      case _                    => false
    lazy val elementStores =
      vertices.flatMap(_.out).filter(edge => edge.step.isInstanceOf[Step.Store] && accessesElement(edge))
    // The method may return the element, or a part of it.
    val returned = result.in.flatMap(edge => findLoads(edge.from)).flatMap(load => load +: findLoads(load.from))
    returned.filter(accessesElement).flatMap: load =>
      val stores = elementStores.filter(store => identifyContainer(store.to) == identifyContainer(load.from))
      if stores.isEmpty then Nil else load +: stores
    .toSet

  /** Whether this method puts one of the objects into the other, or takes it out. */
  def areNested(first: Vertex, second: Vertex): Boolean = nestings((first, second)) || nestings((second, first))

  private lazy val nestings: Set[(Vertex, Vertex)] =
    val accessed = vertices.iterator.flatMap(_.out).collect:
      case edge if edge.step.isInstanceOf[Step.Load] || edge.step.isInstanceOf[Step.Store] => (edge.from, edge.to)
    val constructed =
      for
        site <- sites.iterator if site.candidates.exists(_.name == Syntax.Constructor)
        case (Port.Receiver, holder) <- site.inputs
        (_, argument) <- site.inputs
      yield (holder, argument)
    (accessed ++ constructed).map((from, to) => (from.identity, to.identity)).toSet

  def vertexCount: Int = vertices.size

  def getVerticesFrom(index: Int): Iterator[Vertex] = vertices.iterator.drop(index)

  def created: Iterator[Vertex] = vertices.iterator.filter(_.origin.isDefined)

  private lazy val byNode = vertices.toSeq.groupBy(_.node)

  override def hashCode: Int = seed

  /** Unlike node ids, this is the same in every import. */
  override lazy val toString: String = method.fold(
    s"${Syntax.enclosingMethod(node).fold("")(_.fullName)}:${node.lineNumber}:${node.columnNumber}"
  )(_.fullName + constantKey.mkString)
