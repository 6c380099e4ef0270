package lessmore.dataflow.solver

import lessmore.dataflow.graph.{Label, Moment, Write}

import scala.util.hashing.MurmurHash3.mix

/** Which of the project's classes a wholly tainted object, or a part of it, can be an instance of. */
private[dataflow] enum ClassScope:
  case All

  /** What a hub holds is its state. Another hub that it refers to is not part of that. */
  case NoHubs

  /** What the standard library computes, such as a stream or a result set, is none of the project's objects. */
  case NoClasses

/** What the tainted part of a value is known to be. */
private[dataflow] enum Content:
  case Text, Number

  /** An object, with all that it contains. If it `isParsed` from text, its numbers are clean. */
  case Whole(valueType: Option[ValueType], isParsed: Boolean, scope: ClassScope)

  /** Whether it is not an object with parts. */
  def isPlain: Boolean = !isInstanceOf[Whole]

  def isFromText: Boolean = this match
    case Whole(_, isParsed, _) => isParsed
    case _                     => this eq Text

  /** The content of something that is computed from this, or read from it. */
  def derived: Content = this match
    case Whole(None, _, _)         => this
    case Whole(_, isParsed, scope) => Whole(None, isParsed, scope)
    case _                         => derivedWithin(ClassScope.NoClasses)

  def derivedWithin(scope: ClassScope): Content = Whole(None, isFromText, scope)

/** What is tainted about a value.
  *
  * Taint that a `write` put into an object belongs to every alias of that object, earlier ones too, but can be read only
  * once the write is done. `depth` counts the labels down to the part that was written. To find the aliases, the taint
  * travels backward to where the object came from, and forward again from every vertex on the way.
  * Taint that `isShared` was written by some other method, at an unknown time.
  */
private[dataflow] final case class Taint(
    path: AccessPath,
    content: Content,
    isShared: Boolean = false,
    write: Option[Write] = None,
    depth: Int = 0,
    isBackward: Boolean = false
):
  override val hashCode: Int =
    val flags = depth * 4 + (if isShared then 2 else 0) + (if isBackward then 1 else 0)
    mix(mix(mix(path.hashCode, content.hashCode), write.fold(-1)(_.id)), flags)

  def isPresentAt(moment: Moment): Boolean = write.isEmpty || write.get.isDoneAt(moment)

  /** Whether a caller does the write after this method has returned. */
  def isPending: Boolean = write.isDefined && (write.get eq Write.Later)

  /** Whether the taint is written after `earlier`, which may have given the object more aliases. */
  def follows(earlier: Write): Boolean = write.exists(earlier.precedes)

  def toForward: Taint = if isBackward then copy(isBackward = false) else this

  /** The taint once it is known to be present, when it no longer matters which write brought it. */
  def toPresent: Taint = if write.isEmpty then this else withPath(path)

  /** The taint of something that is computed from this value. */
  def toDerived: Taint = Taint(path.empty, content.derived)

  def withPath(other: AccessPath): Taint = Taint(other, content, isShared && !other.isEmpty)

  def withWrite(change: Write): Taint = copy(write = Some(change), isBackward = true)

  /** The same write, seen from the object that holds this one. */
  def moveUnder(label: Label): Taint =
    val longer = path.prepend(label)
    copy(path = longer, depth = (depth + 1).min(longer.length), isBackward = true)

  /** The taint of something that carries this value along, such as an exception in flight. */
  def wrapIn(label: Label): Taint = toPresent.withPath(path.prepend(label))

  /** Taints all that lies beyond the first `length` labels. */
  def truncate(length: Int): Taint =
    if path.length <= length then this
    else
      copy(path = path.take(length), content = content.derivedWithin(ClassScope.NoClasses), depth = depth.min(length))
