package lessmore.dataflow.graph

import io.shiftleft.codepropertygraph.generated.nodes.AstNode

/** A way from a value to something that it contains. */
enum Label:
  /** An empty owner is unknown. */
  case Field(name: String, owner: String)

  /** A static field or a global variable, held by [[MethodFlowGraph.statics]]. */
  case Static(name: String, owner: String)

  /** The element at a constant index or under a constant key. */
  case Keyed(key: Any)

  /** Any element of an array, collection, stream, map or buffer. */
  case Element
  case MapKey

  /** An element that a get-or-put method has stored. To all other methods it is an `Element`. */
  case Cached

  /** Every part at once, as after a write through a pointer. */
  case Anything

  /** What an unknown library method may have kept of its arguments. */
  case Guess

  /** What a library's getter hands out. */
  case Getter(name: String)

  /** A variable that the closures of one function hold. */
  case Captured(variable: String, function: Option[AstNode])

  /** The exception in flight. Unless `exact`, it may be of a subtype. It has left `depth` methods. */
  case Thrown(typeName: String, exact: Boolean, depth: Int = 0)

  /** What a function value gives out at `port` when it is called, written `depth` labels deep. */
  case Output(body: MethodFlowGraph, port: Int, depth: Int)

  /** Whether reading this label can yield what was put under `stored`. */
  def reads(stored: Label): Boolean = (this, stored) match
    case (_, Anything)                                  => true
    case (Field(name, _), Field(other, _))              => name == other
    case (Static(name, owner), Static(other, itsOwner)) => name == other && (owner == itsOwner || owner.isEmpty)
    case (Keyed(key), Keyed(other))                     => key == other
    case (Element | Keyed(_), _)                        => stored.isElement
    case _                                              => this == stored

  /** Whether emptying this label removes what was put under `stored`. */
  def erases(stored: Label): Boolean =
    this == stored || this == Element && (stored.isElement || stored == MapKey)

  def isField: Boolean = isInstanceOf[Field] || isInstanceOf[Static]

  def isElement: Boolean = this match
    case Element | Cached | Keyed(_) | Guess | Getter(_) => true
    case _                                               => false

  def isContainer: Boolean = isElement || this == MapKey

  /** Whether it stands for many parts that are not kept apart. */
  def isMerged: Boolean = this == Element || this == Cached || this == MapKey

  /** Closures and inner objects refer to these, but nobody who is handed one can see them. */
  def isHidden: Boolean = isOfFunction || isOuter

  def isOfFunction: Boolean = isInstanceOf[Captured] || isInstanceOf[Output]

  def isOuter: Boolean = this match
    case Field(name, _) => name == Label.OuterField
    case _              => false

object Label:
  /** The field in which Java's frontend keeps an inner object's outer one. */
  val OuterField = "outerClass"
