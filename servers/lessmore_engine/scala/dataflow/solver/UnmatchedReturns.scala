package lessmore.dataflow.solver

import lessmore.dataflow.graph.*

/** Takes taint that did not come in through a call out to the method's callers. */
private[solver] trait UnmatchedReturns:
  self: TabulationSolver =>
  import model.{entryPoints, returns}

  private[solver] def returnToAllCallers(exit: Int, required: Option[RequiredOverride]): Unit =
    val (callee, port, taint) = (graph.getVertex(exit).body, graph.getVertex(exit).port.get, graph.getTaint(exit))
    def returnFrom(from: Int): Unit =
      for call <- returns.getCalls(callee) if required.forall(returns.isSatisfiedBy(_, call)) do
        val context =
          contexts.getAnyCaller(returns.findCallerRequirement(required, call).filter(_ => port != Port.Thrown))
        propagateReturn(from, FactGraph.Jump, context, call, port, taint, call.site.write)
    taint.path.labels match
      // Whether an exception is thrown depends on the caller, so passing it to all of them is a shared step.
      case Label.Thrown(_, _, 0) :: _ =>
        writeCell(exit, (callee, required), taint, selectSharedKind(returns.getCalls(callee)))(returnFrom)
      case _ => returnFrom(exit)
    returnIndirectly(exit)

  /** A call on `this` is on the same object. A call on any other value may be on another, so that is a shared step. */
  private[solver] def returnOnReceiver(exit: Int, context: SameReceiver): Unit =
    val (callee, port, taint)  = (graph.getVertex(exit).body, graph.getVertex(exit).port.get, graph.getTaint(exit))
    val calls                  = returns.getCalls(callee).filter(returns.mayBeOn(context.owner, _))
    val (ownCalls, otherCalls) = calls.partition(returns.isOnOwnReceiver)
    for call <- ownCalls do propagateReturn(exit, FactGraph.Jump, context, call, port, taint, call.site.write)
    writeCell(exit, (callee, port, context), taint): cell =>
      for call <- otherCalls do propagateReturn(cell, FactGraph.Jump, anyCaller, call, port, taint, call.site.write)
    returnIndirectly(exit)

  /** External code that receives an object can call its methods. */
  private[solver] def returnToExternalCaller(exit: Int): Unit =
    val (vertex, taint) = (graph.getVertex(exit), graph.getTaint(exit))
    if (vertex eq vertex.body.result) && taint.path.startsWithField && entryPoints.isExposed(vertex.body) then
      writeSharedField(exit, taint, Sharing.Receivers)

  /** Returns to the megamorphic calls, and to those that do not name the method. */
  private def returnIndirectly(exit: Int): Unit =
    val (callee, port, taint) = (graph.getVertex(exit).body, graph.getVertex(exit).port.get, graph.getTaint(exit))
    for group <- returns.getGroups(callee) if port != Port.Thrown do
      val returned = if taint.isPending then taint else taint.copy(write = None)
      writeCell(exit, (group, port), returned): cell =>
        for call <- group.calls do
          propagateReturn(cell, FactGraph.Jump, anyCaller, call, port, returned, call.site.write)
    // A function's output travels with the function value, to wherever that is called.
    for carrier <- returns.getCarriers(callee) do
      propagate(exit, FactGraph.Jump, anyCaller, carrier, taint.wrapIn(Label.Output(callee, port, taint.depth)))
