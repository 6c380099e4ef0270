package lessmore.dataflow.solver

import lessmore.dataflow.graph.*

import scala.collection.mutable

/** Connects writers to readers that no call relates. A cell is the fact in between. */
private[solver] trait Cells:
  self: TabulationSolver =>
  import model.{program, sharedFields}

  private val cells       = mutable.HashMap.empty[(Any, Taint), Int]
  private val closedCells = mutable.LongMap.empty[Int => Unit]

  /** Connects a cell to its readers. That waits until a query reaches the cell within `Limits.MaxSharingCost`. */
  def openCell(cell: Int): Unit = closedCells.remove(cell).foreach(_(cell))

  private[solver] def writeStaticField(from: Int, written: Taint): Unit =
    val taint = written.withPath(written.path).copy(isShared = true)
    if isShareable(taint.path) then
      // A static field is one cell in the program too. The elements of a container in it are merged.
      val isExact = !taint.path.labels.exists(_.isMerged)
      val loads   = program.loads(taint.path.labels.head)
      writeCell(from, Label.Static, taint, if isExact then FactGraph.Jump else selectSharedKind(loads)): cell =>
        for holder <- loads.map(_.from.body.statics).distinct do
          propagate(cell, FactGraph.Jump, anyCaller, holder, taint)

  private[solver] def writeSharedField(from: Int, written: Taint, sharing: Sharing): Unit =
    val taint   = written.withPath(written.path).copy(isShared = true)
    val isValue = taint.path.owner.exists(owner => owner.isHeavy && !owner.isHub)
    if isShareable(taint.path) && !isValue then
      writeCell(from, sharing, taint, FactGraph.Merged): cell =>
        for holder <- sharedFields.getHolders(taint.path.labels.head, sharing) do
          propagate(
            cell,
            FactGraph.Jump,
            if holder.isReceiver then contexts.externalCaller else anyCaller,
            holder,
            taint
          )

  private[solver] def writeMergedField(from: Int, written: Taint): Unit =
    val taint   = Taint(written.path, written.content, isShared = true)
    val owner   = taint.path.owner.get
    def loads   = program.loads(taint.path.labels.head)
    def content = taint.withPath(taint.path.tail)
    if isShareable(taint.path) then
      writeCell(from, Tracking.Merged, taint): cell =>
        for load <- loads if !load.from.identity.isReceiver do
          propagate(cell, FactGraph.Jump, anyCaller, load.to, content)
      // An object that refills its buffer from another of its fields is still the same object.
      val isRefill = (graph.getContext(from) eq contexts.getSameReceiver(owner)) && model.heap.isBuffer(taint.path)
      writeCell(from, owner, taint, if isRefill then FactGraph.Jump else FactGraph.Merged): cell =>
        val context = contexts.getSameReceiver(owner)
        for load <- loads if load.from.identity.isReceiver do propagate(cell, FactGraph.Jump, context, load.to, content)

  /** All writers of the same taint lead to one cell, so the edges number the writers plus the readers. */
  private[solver] def writeCell(
      from: Int,
      key: Any,
      taint: Taint,
      kind: Int = FactGraph.Shared
  )(connectReaders: Int => Unit): Unit =
    def createCell() =
      val created = graph.addFact(anyCaller, program.cell, taint)
      closedCells(created) = connectReaders
      created
    val cell = cells.getOrElseUpdate((key, taint), createCell())
    graph.addEdge(from, cell, kind)
    if FactGraph.getCost(kind) == 0 then openCell(cell)

  /** What a library object may have kept is not shared, or one message would taint a logger or a client for all. */
  private def isShareable(path: AccessPath): Boolean =
    !path.labels.contains(Label.Guess) && !model.heap.isCacheEntry(path)

  /** A step with only a few readers can do little harm. */
  private[solver] def selectSharedKind(readers: Seq[Any]): Int =
    if readers.sizeIs <= Limits.MaxCheapReaders then FactGraph.Merged else FactGraph.Shared
