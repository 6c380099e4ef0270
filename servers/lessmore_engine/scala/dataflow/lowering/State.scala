package lessmore.dataflow.lowering

import lessmore.dataflow.graph.{Moment, Vertex}

import scala.collection.immutable.{BitSet, TreeMap}

/** What a variable holds. `items` are the elements of a list that no other name refers to. */
private final case class Held(vertex: Vertex, constant: Option[Any] = None, items: Option[Vector[Vertex]] = None)

/** What is known at one point of a method. */
private final case class State(variables: TreeMap[String, Held], done: Moment, isReachable: Boolean = true):
  def bind(name: String, held: Held): State = copy(variables = variables.updated(name, held))

private object State:
  val Unreachable: State = State(TreeMap.empty, BitSet.empty, isReachable = false)

/** A transfer of control that has not yet arrived. */
private enum Jump:
  case Break(label: Option[String])
  case Continue(label: Option[String])
  case Goto(label: String)
  case Return
