package lessmore.dataflow.solver

import lessmore.dataflow.graph.*
import lessmore.dataflow.pointsto.CallEdge

import scala.collection.immutable.BitSet
import scala.collection.mutable

private final class Caller(val fact: Int, val call: CallEdge)

/** The calls that lead to one entry fact, its summaries, and the numbers of their exits. */
private final class MethodEntry:
  var callers: List[Caller] = Nil
  var summaries: List[Int]  = Nil
  var exits: BitSet         = BitSet.empty

/** Takes taint into callees, and back out to the same call. */
private[solver] trait Summaries:
  self: TabulationSolver =>
  import model.{dispatcher, typeFilter}

  private val entries = mutable.LongMap.empty[MethodEntry]

  private[solver] def processCall(fact: Int, site: CallSite): Unit =
    val (context, vertex, taint) = (graph.getContext(fact), graph.getVertex(fact), graph.getTaint(fact))
    val isPresent                = taint.isPresentAt(site.moment) || isWrittenThroughAlias(vertex, taint, site)
    taint.path.labels match
      case Label.Output(callee, port, depth) :: _ if site.callee.contains(vertex) && site.callsValue =>
        if isPresent && (site.dispatch == Dispatch.Callback || !callee.ports.contains(Port.Receiver)) then
          val output = taint.withPath(taint.path.tail).copy(depth = depth.min(taint.path.length - 1))
          propagateReturn(fact, FactGraph.Step, context, CallEdge(site, callee), port, output, site.write)
      case _ =>
        val targets = dispatcher.getTargets(site, context.knownOrigins)
        val isWrittenLater = taint.follows(
          site.write
        ) && taint.path.length <= Limits.MaxAliasPathLength && targets.callees.sizeIs <= Limits.MaxAliasTargets
        def enter(call: CallEdge): Unit = call.arguments.foreach: (argument, parameter) =>
          if argument eq vertex then
            if isPresent then enterCallee(fact, call, parameter, taint.toPresent)
            if isWrittenLater then enterCallee(fact, call, parameter, taint.toForward.copy(write = Some(Write.Later)))
        if isPresent || isWrittenLater then
          targets.edges.foreach(enter)
          if namesClass(taint) && site.callee.contains(vertex) then targets.conditionalEdges.foreach(enter)

  private[solver] def enterCallee(fact: Int, call: CallEdge, parameter: Vertex, argument: Taint): Unit =
    if typeFilter.isCompatible(parameter, argument) then
      val known = dispatcher.findKnownOrigins(call, graph.getContext(fact).knownOrigins)
      val entry =
        addFact(contexts.getMatchedCall(known), parameter, argument)
      val callee = entries.getOrElseUpdate(entry, MethodEntry())
      graph.addEdge(fact, entry, FactGraph.Call)
      if callee.callers.isEmpty then addSummaries(entry)
      val caller = Caller(fact, call)
      callee.callers ::= caller
      callee.summaries.foreach(applySummary(caller, _))

  private[solver] def isEntry(fact: Int): Boolean = graph.getVertex(fact).port.isDefined && entries.contains(fact)

  /** Gives an entry a summary for each exit that it has reached since the last time. */
  private[solver] def addSummaries(entry: Int): Unit =
    val (callee, exits) = (entries(entry), exitSets.get(entry))
    if exits ne callee.exits then
      val added = exits &~ callee.exits
      callee.exits = exits
      added.foreach: number =>
        val summary = graph.addSummary(entry, exitSets.getExit(entry, number))
        callee.summaries ::= summary
        callee.callers.foreach(applySummary(_, summary))

  /** Maps taint at the callee's result, exception or parameter `port` to the caller's values. */
  private[solver] def propagateReturn(
      from: Int,
      kind: Int,
      context: CallContext,
      call: CallEdge,
      port: Int,
      taint: Taint,
      write: Write
  ): Unit =
    port match
      case Port.Thrown =>
        taint.path.labels.headOption match
          case Some(thrown: Label.Thrown)
              if thrown.depth < Limits.MaxThrowDepth && !dispatcher.getTargets(call.site).isMegamorphic =>
            val path = taint.path.tail.prepend(thrown.copy(depth = thrown.depth + 1))
            propagate(from, kind, context, call.site.raised, taint.withPath(path))
          case _ => ()
      case Port.Result =>
        val returned = if taint.isPending then taint.copy(write = Some(write)) else taint
        propagate(from, kind, context, call.site.result, returned)
      case _ =>
        // A function that could be any of many would otherwise hold what all of them store.
        val isUnknownFunction = port <= Port.Receiver && call.site.callsValue && dispatcher.getTargets(
          call.site,
          context.knownOrigins
        ).isMegamorphic
        call.arguments.foreach: (argument, parameter) =>
          if parameter.port.contains(port) && !isUnknownFunction then
            propagate(from, kind, context, argument, taint.withWrite(write))

  private def applySummary(caller: Caller, summary: Int): Unit =
    val exit          = graph.getExit(summary)
    val (taint, port) = (graph.getTaint(exit), graph.getVertex(exit).port.get)
    val write         = graph.getTaint(caller.fact).write.filter(_ => taint.isPending).getOrElse(caller.call.site.write)
    propagateReturn(caller.fact, summary, graph.getContext(caller.fact), caller.call, port, taint, write)

  private def namesClass(taint: Taint): Boolean = taint.content match
    case Content.Whole(Some(valueType), _, _) if taint.path.isEmpty => valueType.isProjectType
    case _                                                          => taint.path.startsWithField

  /** A callee that receives an object twice, or beside its holder, can read through one parameter what it writes through the other. */
  private def isWrittenThroughAlias(vertex: Vertex, taint: Taint, site: CallSite): Boolean =
    taint.write.contains(site.write) && site.inputs.exists: (_, other) =>
      (other ne vertex) && !other.isImmutable && ((other.identity eq vertex.identity) || vertex.body.areNested(
        other.identity,
        vertex.identity
      ))
