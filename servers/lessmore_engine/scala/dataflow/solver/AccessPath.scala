package lessmore.dataflow.solver

import lessmore.dataflow.graph.Label

/** The labels that lead from a value to its tainted part. All that lies beyond them is tainted too.
  *
  * Paths grow from one empty path and are interned, so equal paths are the same object.
  */
private[dataflow] final class AccessPath private (
    val labels: List[Label],
    rest: Option[AccessPath],
    heap: HeapAbstraction
):
  private val extensions = java.util.HashMap[Label, AccessPath](2)

  val length: Int              = labels.size
  val isHidden: Boolean        = labels.exists(_.isHidden)
  val hasField: Boolean        = labels.exists(_.isInstanceOf[Label.Field])
  val empty: AccessPath        = rest.fold(this)(_.empty)
  val carriesTextOnly: Boolean = labels.headOption.exists(heap.carriesTextOnly)
  val tracking: Tracking       = heap.classifyPath(labels)

  /** The class that declares the first label, if that is a field. */
  val owner: Option[ValueType] = labels.headOption.collect { case Label.Field(_, owner) => heap.types(owner) }

  override val hashCode: Int = labels.hashCode

  /** The path in a value that can be of any class, where the nesting of containers is not kept. */
  lazy val flattened: AccessPath =
    if owner.exists(_.isCollection) then prepend(Label.Element).tail.flattened
    else if length > 1 && labels.head.isContainer && !hasField && !isHidden then take(1)
    else this

  def isEmpty: Boolean         = length == 0
  def startsWithField: Boolean = owner.isDefined
  def tail: AccessPath         = rest.getOrElse(this)

  def prepend(label: Label): AccessPath = extensions.get(label) match
    case null =>
      val extension = extend(label)
      extensions.put(label, extension)
      extension
    case existing => existing

  private def extend(label: Label): AccessPath =
    val isThirdContainer = label.isContainer && labels.take(2).count(_.isContainer) == 2
    // A load from a missing container is tolerated, so two nested containers can stand for more.
    if label == Label.MapKey && labels.headOption.exists(_.isContainer) then tail.prepend(label)
    else if isThirdContainer then
      tail.tail.prepend(if labels.take(2).contains(Label.MapKey) then Label.MapKey else Label.Element).prepend(
        Label.Element
      )
    // A container can hold any collection, so the fields of a project's own collection count as its elements there.
    else if label.isContainer && owner.exists(_.isCollection) then
      (if tail.labels.headOption.exists(_.isContainer) then tail else tail.prepend(Label.Element)).prepend(label)
    // The keys of objects that hold each other would multiply, so only the outermost key is kept.
    else if label.isInstanceOf[Label.Keyed] && hasField && labels.exists(_.isInstanceOf[Label.Keyed]) then
      val widened = labels.map(inner => if inner.isInstanceOf[Label.Keyed] then Label.Element else inner)
      widened.foldRight(empty)((inner, path) => path.prepend(inner)).prepend(label)
    else new AccessPath(label :: labels, Some(this), heap)

  def take(count: Int): AccessPath = labels.take(count).foldRight(empty)((label, path) => path.prepend(label))

  override def toString: String = labels.mkString(".")

private[dataflow] object AccessPath:
  def createEmpty(heap: HeapAbstraction): AccessPath = new AccessPath(Nil, None, heap)
