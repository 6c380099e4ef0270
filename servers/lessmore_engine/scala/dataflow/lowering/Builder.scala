package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, Call, Method, MethodParameterIn}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax

import scala.collection.immutable.{BitSet, TreeMap}
import scala.collection.mutable

/** Adds vertices, edges and writes to a body, and keeps the state of the walk through its code. */
private trait Builder:
  def program: Program
  def body: MethodFlowGraph

  /** The method whose variables are in scope. */
  def method: Method

  private val Statics = "<statics>"

  var state: State = State(TreeMap(Statics -> Held(body.statics)), BitSet.empty)

  /** Where exceptions go from here. */
  var raised: Vertex = body.thrown

  /** The states in which the innermost `try` may be left by an exception. */
  var failures: Option[mutable.Buffer[State]] = None

  private var writes      = 0
  private var loops       = List.empty[Int]
  private var overwritten = BitSet.empty
  private val slots       = mutable.HashMap.empty[(Vertex, Label), Write]

  def vertex(node: Option[AstNode], typeName: String): Vertex = typed(body.vertex(node, typeName, state.done))
  def vertex(node: AstNode): Vertex                           = vertex(Some(node), Syntax.typeOf(node))
  def temporary(): Vertex                                     = vertex(None, "")

  def typed(value: Vertex): Vertex =
    value.isImmutable = program.models.immutableTypes(value.typeName)
    value.isNumber = program.models.numericTypes(value.typeName)
    value.hasDeclaredType = program.dialect.enforcesDeclaredTypes && value.node.exists:
      case parameter: MethodParameterIn => !Syntax.isLambda(method) && !parameter.isVariadic
      case call: Call                   => call.name == Operators.cast
      case _                            => false
    value

  def link(from: Vertex, to: Vertex, step: Step): Vertex =
    val edge = Edge(from, to, step)
    from.out ::= edge
    to.in ::= edge
    to

  /** Makes `to` another name for the same object. */
  def same(from: Vertex, to: Vertex): Vertex =
    to.identity = from.identity
    link(from, to, Step.Copy)

  def derive(from: Iterable[Vertex], to: Vertex): Vertex =
    from.foreach(link(_, to, Step.Derive))
    to

  def load(base: Vertex, label: Label, to: Vertex = temporary()): Vertex = link(base, to, Step.Load(label))

  def created(origin: Origin, value: Vertex = temporary()): Vertex =
    value.origin = Some(origin)
    value

  def write(node: AstNode): Write =
    val made = Write(writes, Some(node), state.done, loops)
    writes += 1
    state = state.copy(done = state.done + made.id)
    made

  def store(value: Vertex, base: Vertex, label: Label, node: AstNode): Unit = if !base.isImmutable then
    val made = write(node)
    slots((base.identity, label)) = made
    link(value, base, Step.Store(label, made))

  /** Empties a part of an object, and gives the object as it is afterwards. */
  def erase(base: Vertex, label: Label): Vertex =
    for earlier <- slots.get((base.identity, label)) do
      state = state.copy(done = state.done - earlier.id)
      overwritten += earlier.id
    val known = base.identity
    def emptied(old: Vertex) =
      val after = link(old, vertex(None, old.typeName), Step.Erase(label, writes))
      after.identity = known
      after
    val names = state.variables.filter((_, held) => held.vertex.identity eq known)
    val after = names.map((name, held) => name -> held.copy(vertex = emptied(held.vertex)))
    state = state.copy(variables = state.variables ++ after)
    after.values.headOption.fold(base)(_.vertex)

  def statics: Vertex = state.variables.get(Statics).fold(body.statics)(_.vertex)

  /** Other code may have run, and refilled the static fields that were emptied. */
  def forgetStatics(): Unit = if statics ne body.statics then state = state.bind(Statics, Held(body.statics))

  def mayThrow(): Unit = for states <- failures if !states.lastOption.contains(state) do states += state

  /** Lowers code that can run again, so that each of its writes may precede all of it. */
  def repeated(lower: => Unit): Unit =
    val outer = loops
    startRepeating()
    lower
    loops = outer

  def startRepeating(): Unit =
    loops ::= write(body.node).id
    forgetStatics()

  def finish(exits: Seq[State]): Unit =
    val seen = exits.map(_.done) ++ body.sites.map(_.moment)
    if exits.exists(_.isReachable) then body.undone = seen.foldLeft(overwritten)(_ diff _)

  /** The state after any one of `states`. */
  def merge(states: Iterable[State]): State = states.filter(_.isReachable).toList match
    case Nil        => State.Unreachable
    case List(only) => only
    case reachable =>
      val done = reachable.map(_.done).reduce(_ | _)
      val maps = reachable.map(_.variables)
      val changed =
        for
          (before, after) <- maps.zip(maps.tail) if before ne after
          (name, held)    <- after.iterator if !before.get(name).contains(held)
        yield name
      State(maps.head ++ changed.distinct.map(name => name -> join(maps.flatMap(_.get(name)).distinct, done)), done)

  private def join(options: List[Held], done: Moment): Held =
    def agreed[A](part: Held => Option[A]) = part(options.head).filter(first => options.forall(part(_).contains(first)))
    val values                             = options.map(_.vertex).distinct
    val joined = if values.sizeIs == 1 then values.head else body.vertex(None, values.head.typeName, done)
    if values.sizeIs > 1 then
      values.foreach(link(_, joined, Step.Copy))
      joined.identity = agreed(held => Some(held.vertex.identity)).getOrElse(joined)
    Held(joined, agreed(_.constant), agreed(_.items))
