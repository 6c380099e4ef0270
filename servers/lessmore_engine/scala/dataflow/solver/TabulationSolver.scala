package lessmore.dataflow.solver

import lessmore.dataflow.graph.*

/** Builds the fact graph: all that follows from the seeds so far, with one summary for each entry into a method.
  *
  * It knows nothing of sinks or barriers, and a fact's edges depend on that fact alone. So the graph serves every query.
  */
private[dataflow] final class TabulationSolver(private[solver] val model: ProgramModel) extends Summaries,
      UnmatchedReturns, Cells:
  import model.{dispatcher, flowFunctions, sharedFields, typeFilter}

  val graph: FactGraph = FactGraph()

  private[solver] val contexts: CallContexts = CallContexts()
  private[solver] val anyCaller: AnyCaller   = contexts.getAnyCaller(None)
  private[solver] val exitSets: ExitSets     = ExitSets(graph, graph.getKind(_) >= FactGraph.Step)

  private val worklist       = IntBuffer()
  private val changedEntries = FactQueue()
  private var isSummarizing  = false
  private val wholeValue =
    Taint(AccessPath.createEmpty(model.heap), Content.Whole(None, isParsed = false, ClassScope.All))

  def isComplete: Boolean = worklist.size == 0 && !exitSets.hasUnprocessed && changedEntries.isEmpty

  /** Returns the facts by which a source taints a vertex. `filling` is a library call that may fill the value. */
  def addSeeds(vertex: Vertex, filling: Option[Write]): Seq[Int] =
    val taints = wholeValue :: filling.map(wholeValue.moveUnder(Label.Anything).withWrite).toList
    taints.map(addFact(anyCaller, vertex, _)).filter(_ != FactGraph.None)

  /** Runs to the fixed point. After a timeout, the next call continues. */
  def solve(deadline: QueryDeadline): Unit = while !isComplete do
    deadline.check()
    solveBatch()

  def solveBatch(): Unit =
    var remainingCount = 256
    while remainingCount > 0 && !isComplete do
      solveStep()
      remainingCount -= 1

  /** Facts spread forward, exits spread backward, and then callers get the summaries. Each phase runs to its end. */
  private def solveStep(): Unit =
    if isSummarizing then
      addSummaries(changedEntries.remove())
      isSummarizing = !changedEntries.isEmpty
    else if worklist.size > 0 then processFact(worklist.removeLast())
    else if exitSets.hasUnprocessed then
      val fact = exitSets.processNext()
      if isEntry(fact) then changedEntries.add(fact)
    else isSummarizing = true

  private[solver] def addFact(context: CallContext, vertex: Vertex, taint: Taint): Int =
    if !typeFilter.isCompatible(vertex, taint) then FactGraph.None
    else
      val nextId = graph.factCount
      val fact   = graph.internFact(context, vertex, typeFilter.refineTaint(vertex, normalizeWrite(vertex, taint)))
      if fact == nextId then worklist.append(fact)
      fact

  /** Keeping each write apart at each use would be quadratic in the length of a method. */
  private def normalizeWrite(vertex: Vertex, taint: Taint): Taint = taint.write match
    case Some(write) if write ne Write.Later =>
      def isLastUse = write.isDoneAt(vertex.moment) && !vertex.out.exists(_.isCopy)
      if !taint.isBackward && (write.isFinishedAt(vertex.moment) || isLastUse) then taint.toPresent
      else if write.node.isDefined && vertex.out.sizeIs > Limits.MaxOrderedUses then
        taint.copy(write = Some(Write.Anytime))
      else taint
    case _ => taint

  private[solver] def propagate(from: Int, kind: Int, context: CallContext, vertex: Vertex, taint: Taint): Unit =
    taint.path.tracking match
      case _ if taint.path.carriesTextOnly && taint.content != Content.Text => ()
      case Tracking.Exact =>
        val fact = addFact(context, vertex, taint)
        if fact != FactGraph.None then
          graph.addEdge(from, fact, kind)
          if kind >= FactGraph.Step then exitSets.addAll(from, exitSets.get(fact))
      case Tracking.Merged  => if typeFilter.isCompatible(vertex, taint) then writeMergedField(from, taint)
      case Tracking.Dropped => ()

  private def processFact(fact: Int): Unit =
    val context = graph.getContext(fact)
    val vertex  = graph.getVertex(fact)
    val taint   = graph.getTaint(fact)
    val forward = taint.toForward
    def isPassable(edge: Edge) = edge.step match
      case Step.IfOpen(site) => dispatcher.getTargets(site, context.knownOrigins).isOpen
      case _                 => true
    vertex.out.foreach: edge =>
      if isPassable(edge) then
        flowFunctions.applyForward(edge, forward, propagate(fact, FactGraph.Step, context, edge.to, _))
    if taint.write.isDefined then
      vertex.in.foreach: edge =>
        val alias = if taint.isBackward && isPassable(edge) then flowFunctions.applyBackward(edge, taint) else None
        for next <- alias.orElse(flowFunctions.applyToStoredValue(edge, forward)) do
          propagate(fact, FactGraph.Step, context, edge.from, next)
    vertex.sites.foreach(processCall(fact, _))
    if taint.isBackward then processWrite(fact)
    else if (vertex eq vertex.body.result) || (vertex eq vertex.body.thrown) then processExit(fact)

  /** Follows a write to the callees, callers and shared fields from which the object may have come. */
  private def processWrite(fact: Int): Unit =
    val (context, vertex, taint) = (graph.getContext(fact), graph.getVertex(fact), graph.getTaint(fact))
    for site <- vertex.resultOf; call <- dispatcher.getTargets(site, context.knownOrigins).edges do
      enterCallee(fact, call, call.callee.result, taint.withWrite(Write.Later))
    if !taint.write.exists(write => vertex.body.undone.contains(write.id)) then
      if vertex.port.exists(_ >= Port.Closure) then processExit(fact)
      val isArgument = vertex.port.isDefined && context.isInstanceOf[MatchedCall]
      if vertex eq vertex.body.statics then writeStaticField(fact, taint)
      else if taint.path.startsWithField && !isArgument then
        sharedFields.findSharing(vertex).foreach(writeSharedField(fact, taint, _))

  private def processExit(exit: Int): Unit = graph.getContext(exit) match
    case _: MatchedCall => exitSets.addExit(exit): Unit
    case context: AnyCaller =>
      returnToAllCallers(exit, context.requirement)
      returnToExternalCaller(exit)
    case context: SameReceiver => returnOnReceiver(exit, context)
    case _: ExternalCaller     => returnToExternalCaller(exit)
