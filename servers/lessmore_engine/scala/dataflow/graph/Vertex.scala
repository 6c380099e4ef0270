package lessmore.dataflow.graph

import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, Method}

import scala.collection.immutable.BitSet
import scala.collection.mutable

/** A point in a method, told by the numbers of the writes that may have happened before it. */
type Moment = BitSet

/** A change to an object: a store, or whatever a call does. `loops` number the loops around it. */
final class Write(val id: Int, val node: Option[AstNode], val before: Moment, loops: List[Int]):
  override def hashCode: Int    = id
  override def toString: String = id.toString

  /** Whether the write may have happened by `moment`, and cannot happen after it. */
  def isFinishedAt(moment: Moment): Boolean = loops.isEmpty && moment.contains(id)

  def isDoneAt(moment: Moment): Boolean =
    moment.contains(id) || (this eq Write.Anytime) || loops.exists(moment.contains)

  /** Whether this write can come before `later`, and so decide which objects that one changes. */
  def precedes(later: Write): Boolean = later.node.isEmpty || isDoneAt(later.before)

object Write:
  /** A write that some caller makes after the method in hand has returned. */
  val Later: Write = Write(Int.MaxValue, None, BitSet.empty, Nil)

  /** Stands for writes that are too many to be told apart. */
  val Anytime: Write = Write(Int.MaxValue - 1, None, BitSet.empty, Nil)

/** Where a value that is not copied from another comes from. */
enum Origin:
  case Allocated(typeName: String)

  /** A lambda or function, or the method reference `node` when that needs a body of its own. */
  case Function(node: AstNode)

  /** Made by a library method that has a model. */
  case Library

  /** Handed out by a library method that has none. */
  case Unknown

/** One value of a method: an expression's, a variable's between two assignments, or a temporary one.
  *
  * Its `serial` depends on the order in which methods were lowered, so no answer may.
  */
final class Vertex(
    val body: MethodFlowGraph,
    val serial: Int,
    val index: Int,
    val node: Option[AstNode],
    val typeName: String,
    val moment: Moment
):
  var out: List[Edge] = Nil
  var in: List[Edge]  = Nil

  /** The calls that are handed this value. */
  var sites: List[CallSite]      = Nil
  var resultOf: Option[CallSite] = None
  var origin: Option[Origin]     = None
  var port: Option[Int]          = None
  var isImmutable: Boolean       = false
  var isNumber: Boolean          = false

  /** Whether the standard library computes this, so that it is no instance of one of the project's classes. */
  var isStandardResult: Boolean = false

  /** Whether the source spells the type out, as for a cast or a parameter of fixed arity, so it cannot be wrong. */
  var hasDeclaredType: Boolean = false

  /** Whether the call of a method reference is handed this. The reference's other vertices are the call's result. */
  var isReferenceArgument: Boolean = false

  /** The earliest vertex that is known to be the very same object. */
  var identity: Vertex = this

  private var cachedRoots: Seq[Vertex] = null

  def isReceiver: Boolean = port.contains(Port.Receiver)

  /** The vertices of its own method that this is a copy of. Only for a method that has been lowered. */
  def localRoots: Seq[Vertex] =
    if identity.cachedRoots == null then
      val (visited, queue, roots) = (mutable.HashSet(identity), mutable.Queue(identity), List.newBuilder[Vertex])
      while queue.nonEmpty do
        val next             = queue.dequeue()
        val (copies, others) = next.in.filterNot(_.step.isInstanceOf[Step.Store]).partition(_.isCopy)
        if next.origin.isDefined || next.resultOf.isDefined || next.port.isDefined || others.nonEmpty then roots += next
        else queue ++= copies.map(_.from).filter(visited.add)
      identity.cachedRoots = roots.result()
    identity.cachedRoots

  override def hashCode: Int    = body.hashCode + index
  override def toString: String = s"$body#$index"

final class Edge(val from: Vertex, val to: Vertex, val step: Step):
  def isCopy: Boolean = step match
    case Step.Copy | Step.Erase(_, _) | Step.Return | Step.IfOpen(_) => true
    case _                                                           => false

/** How one value comes from another. */
enum Step:
  /** It is the same value. */
  case Copy

  /** It is worked out from the value, or from anything that the value contains. */
  case Derive
  case Load(label: Label)

  /** The edge leads from the stored value to the object that holds it. */
  case Store(label: Label, write: Write)

  /** The same object, without what was put under `label` by writes numbered below `before`. */
  case Erase(label: Label, before: Int)

  /** It may be the same object, so a write to it changes the other too. Nothing moves forward. */
  case MayBe

  /** The same value, if the call may lead outside the project. */
  case IfOpen(site: CallSite)

  /** The value leaves the method as it is at this moment. */
  case Return
  case Throw(thrown: Label.Thrown)
  case Catch(types: Seq[String])
  case Uncaught(types: Seq[String])

/** How a call finds the bodies that it runs. */
enum Dispatch:
  /** They are its candidates. */
  case Direct

  /** The receiver decides among the candidates. */
  case Virtual

  /** The receiver decides, and may be a lambda. `isOwn`: it is of one of the project's types. */
  case Functional(isOwn: Boolean)

  /** A library calls the value, by whatever method it offers. */
  case Callback

/** A call that may run the project's own code. `inputs` are keyed by the callee's ports. */
final class CallSite(
    val dispatch: Dispatch,
    val candidates: Seq[Method],
    val callee: Option[Vertex],
    val inputs: Seq[(Int, Vertex)],
    val named: Seq[(String, Vertex)],
    val result: Vertex,
    val raised: Vertex,
    val write: Write,
    val moment: Moment,
    val constantKeys: Seq[ConstantKey]
):
  /** For each body that the call was found to run, the values that go to its ports. */
  val links: mutable.Map[MethodFlowGraph, Seq[(Vertex, Vertex)]] = mutable.HashMap.empty

  def body: MethodFlowGraph = result.body
  def handed: Seq[Vertex]   = (callee.toSeq ++ inputs.map(_._2) ++ named.map(_._2)).distinct

  /** Whether the call runs whatever function its `callee` value is. */
  def callsValue: Boolean = dispatch match
    case Dispatch.Functional(_) | Dispatch.Callback => true
    case Dispatch.Direct | Dispatch.Virtual         => false
