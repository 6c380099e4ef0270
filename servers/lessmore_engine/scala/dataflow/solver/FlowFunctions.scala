package lessmore.dataflow.solver

import io.shiftleft.codepropertygraph.generated.nodes.Expression
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.TypeHierarchy

/** What becomes of taint along the edges within one method. */
private[dataflow] final class FlowFunctions(hierarchy: TypeHierarchy, heap: HeapAbstraction):

  /** Calls `emit` with each taint at the end of an edge, for `taint` at its start. */
  def applyForward(edge: Edge, taint: Taint, emit: Taint => Unit): Unit = edge.step match
    case Step.Copy | Step.IfOpen(_) => emit(taint)
    case Step.MayBe                 => ()
    case Step.Derive                => derive(edge, taint).foreach(emit)
    // What other calls of a get-or-put method have stored is what this call would compute for the same key.
    case Step.Load(_)
        if taint.isShared && taint.path.labels.headOption.contains(Label.Cached) && edge.from.body.cacheAccesses(
          edge
        ) => ()
    case Step.Load(label) => load(label, taint, edge.to).foreach(emit)
    case Step.Store(label, _) if label.isField && edge.from.isNumber && taint.content.isFromText => ()
    case Step.Store(label, write) =>
      def ownLabel = if label == Label.Element && edge.from.body.cacheAccesses(edge) then Label.Cached else label
      if taint.isPresentAt(write.before) then emit(taint.toPresent.moveUnder(ownLabel).withWrite(write))
      if taint.follows(write) then emit(taint.moveUnder(label))
    case Step.Erase(label, before) =>
      val isEarlier = taint.write.fold(!taint.isShared || isOwnState(edge.from.identity))(_.id < before)
      if !(isEarlier && taint.path.labels.headOption.exists(label.erases)) then emit(taint)
    case Step.Return =>
      if taint.isPending then emit(taint) else if taint.isPresentAt(edge.from.moment) then emit(taint.toPresent)
    case Step.Throw(thrown) =>
      if taint.isPresentAt(edge.from.moment) && !taint.path.isHidden then emit(toPayload(taint, thrown).wrapIn(thrown))
    case Step.Catch(types) =>
      if types.isEmpty || findThrown(taint).forall(thrown => types.exists(mayCatch(_, thrown))) then
        emit(taint.withPath(taint.path.tail))
    case Step.Uncaught(types) =>
      if !findThrown(taint).exists(thrown => types.exists(hierarchy.isSubtype(thrown.typeName, _))) then emit(taint)

  /** The taint at the start of an edge, for a write to the object at its end. */
  def applyBackward(edge: Edge, taint: Taint): Option[Taint] = edge.step match
    case Step.Copy | Step.IfOpen(_) | Step.Erase(_, _) | Step.Return | Step.MayBe => Some(taint)
    // Nothing is known of what a library's getter hands out, so only text is taken to be written to it.
    case Step.Load(getter: Label.Getter) => Option.unless(taint.path.hasField)(taint.truncate(0).moveUnder(getter))
    case Step.Load(label)                => Some(taint.moveUnder(label))
    case _                               => None

  /** The taint of a value that was stored in an object, for a later write that reaches it through that object. */
  def applyToStoredValue(edge: Edge, taint: Taint): Option[Taint] = edge.step match
    case Step.Store(label, write) if taint.depth > 1 && taint.follows(write) && !isComputed(edge.from) =>
      val head = taint.path.labels.head
      Option.when(head != Label.Anything && head.reads(label)):
        taint.copy(path = taint.path.tail, depth = taint.depth - 1, isBackward = true)
    case _ => None

  private def derive(edge: Edge, taint: Taint): Option[Taint] =
    val to = edge.to
    val isVerdict =
      taint.content.isFromText && (to.typeName == "boolean" || edge.from.isNumber && !to.isNumber && to.node.isDefined)
    def isUnseen = to.isStandardResult && taint.path.startsWithField && !canSeeField(edge, taint)
    def isStored = to.node.isEmpty && to.out.nonEmpty && to.out.forall(_.step.isInstanceOf[Step.Store])
    Option.when(taint.isPresentAt(to.moment) && !taint.path.isHidden && !isVerdict && !isUnseen):
      val content =
        if to.isStandardResult then
          // The standard library's buffers hold text, and its other results hold numbers only if computed from one.
          if isStored then Content.Text
          else Content.Whole(None, isParsed = taint.content != Content.Number, ClassScope.NoClasses)
        else if isStored && taint.content.isPlain && !taint.path.hasField then taint.content
        else
          taint.content.derivedWithin(if heap.types(to.typeName).isUniversal then ClassScope.NoHubs else ClassScope.All)
      Taint(taint.path.empty, content)

  private def load(label: Label, taint: Taint, to: Vertex): Option[Taint] =
    val isPresent                   = taint.isPresentAt(to.moment)
    def ifPresent(path: AccessPath) = Option.when(isPresent)(taint.withPath(path))
    (label, taint.path.labels) match
      case (_, Nil)                 => if isPresent then loadFromWhole(label, taint, to) else None
      case (_, Label.Anything :: _) => Option.when(isPresent)(taint.toDerived)
      case (_, head :: _) if label.reads(head) =>
        if taint.depth > 1 then Some(taint.copy(path = taint.path.tail, depth = taint.depth - 1))
        else ifPresent(taint.path.tail)
      case (Label.Getter(_), Label.Getter(_) :: _) => None
      case (Label.Getter(_), _)                    => Option.when(isPresent && !taint.path.isHidden)(taint.toDerived)
      // Models and variable arguments can be a container too many or too few, which must not lose the flow.
      case (Label.Element | Label.Keyed(_), (_: Label.Field) :: _) => ifPresent(taint.path).filterNot(_.path.isHidden)
      case (_: Label.Field, head :: next :: _) if head.isElement && label.reads(next) => ifPresent(taint.path.tail.tail)
      case (Label.Field(_, owner), head :: _) if head.isContainer && heap.types(owner).isCollection && !to.isNumber =>
        ifPresent(taint.path)
      case _ => None

  private def loadFromWhole(label: Label, taint: Taint, to: Vertex): Option[Taint] = (label, taint.content) match
    case (_, Content.Whole(_, true, _)) if to.isNumber => None
    case (field: Label.Field, Content.Whole(_, _, ClassScope.All)) if heap.holdsInternalState(field) =>
      Some(Taint(taint.path, taint.content.derivedWithin(ClassScope.NoHubs)))
    case (_: Label.Field, _: Content.Whole) => Some(taint.toDerived)
    case (_: Label.Field, _)                => None
    case (_, _: Content.Whole)              => Some(taint.toDerived)
    case _                                  => Some(taint.toPresent)

  /** An exception keeps its message apart from the fields that its own class declares, but nothing deeper. */
  private def toPayload(taint: Taint, thrown: Label.Thrown): Taint =
    val keepsHead = taint.path.labels.headOption.exists: head =>
      head == Label.Element || head.isField && hierarchy.findDeclaration(thrown.typeName).isDefined
    taint.truncate(if keepsHead then 1 else 0)

  /** Whether a callee's write to this object is sure to be seen as a new write. */
  private def isOwnState(value: Vertex) = value.isReceiver || (value eq value.body.statics)

  /** The standard library sees a project's fields only by calling its methods, to print an object or to read a stream. */
  private def canSeeField(edge: Edge, taint: Taint): Boolean =
    val result    = heap.types(edge.to.typeName)
    val isWrapper = result.isStandard && !edge.to.isImmutable && !result.isException
    !isReceiverUse(edge.from) && !(isWrapper && taint.path.length == 1 && taint.content == Content.Text)

  private def isReceiverUse(value: Vertex): Boolean = value.node match
    case Some(use: Expression) => use.argumentIndex == 0
    case _ => value.in.exists(edge => edge.step.isInstanceOf[Step.IfOpen] && isReceiverUse(edge.from))

  private def isComputed(value: Vertex) =
    value.node.isEmpty && value.in.nonEmpty && value.in.forall(_.step == Step.Derive)

  private def findThrown(taint: Taint): Option[Label.Thrown] =
    taint.path.labels.headOption.collect { case thrown: Label.Thrown => thrown }

  private def mayCatch(clause: String, thrown: Label.Thrown): Boolean =
    hierarchy.isSubtype(thrown.typeName, clause) || !hierarchy.isException(thrown.typeName) ||
      !thrown.exact && (hierarchy.isSubtype(clause, thrown.typeName) || !hierarchy.isException(clause))
