package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** Follows which value is at which position of a list, for as long as one variable alone refers to it. */
private trait LocalLists:
  self: Lowering =>

  private val positionalMethods = Set("add", "get", "set", "remove", "clear", "size", "isEmpty")
  private val fresh             = mutable.HashMap.empty[Vertex, Vector[Vertex]]

  def freshItems(list: Vertex): Option[Vector[Vertex]] = fresh.get(list)

  /** Notes the elements of `result` if the call makes a list. */
  def listed(call: Invocation, result: Vertex): Vertex =
    val values = call.arguments.map(_.value).toVector
    if program.models.orderedListFactories(s"${call.owner}.${call.name}") then
      val areElements = values.forall(value => value.typeName.nonEmpty && !value.typeName.endsWith("[]"))
      if values.isEmpty || call.name != Constructor && areElements then fresh(result) = values
    result

  def keepsPositions(use: Identifier): Boolean = use.argumentIndex == 0 && parent(use).exists:
    case call: Call => positionalMethods(call.name)
    case _          => false

  def forgetItems(name: String): Unit = setItems(name, None)

  /** Brings the receiver's positions up to date, and gives the call's result if that is a known element. */
  def positional(call: Invocation, receiver: Option[Expression]): Option[Vertex] =
    for
      case variable: Identifier <- receiver
      items <- state.variables.get(variable.name).flatMap(_.items)
      item  <- follow(call, variable.name, items)
    yield
      model(call, temporary())
      item

  private def follow(call: Invocation, name: String, items: Vector[Vertex]): Option[Vertex] =
    val index = call.arguments.headOption.flatMap(_.constant).collect { case at: Int if at >= 0 => at }
    val (after, result) = (call.name, index, call.arguments.map(_.value)) match
      case ("add", _, Seq(value))                              => (Some(items :+ value), None)
      case ("add", Some(at), Seq(_, value))                    => (Some(items.patch(at, Seq(value), 0)), None)
      case ("set", Some(at), Seq(_, value)) if at < items.size => (Some(items.updated(at, value)), items.lift(at))
      case ("remove", Some(at), Seq(_))                        => (Some(items.patch(at, Nil, 1)), items.lift(at))
      case ("get", _, _)                                       => (Some(items), index.flatMap(items.lift))
      case ("clear", _, _)                                     => (Some(Vector.empty), None)
      case ("size" | "isEmpty", _, _)                          => (Some(items), None)
      case _                                                   => (None, None)
    setItems(name, after)
    result

  private def setItems(name: String, items: Option[Vector[Vertex]]): Unit =
    for held <- state.variables.get(name) if held.items != items do
      state = state.bind(name, held.copy(items = items))
