package lessmore.dataflow.solver

import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.dataflow.pointsto.{CallEdge, Dispatcher}

import scala.collection.mutable

/** Megamorphic calls that all have the same targets. Taint that leaves any of those returns to all these calls. */
private[dataflow] final class CallGroup(val calls: Seq[CallEdge])

/** Where taint goes that leaves a method without having come in through one of its calls. */
private[dataflow] final class ReturnSites(program: Program, dispatcher: Dispatcher, types: ValueTypes):
  private val callerCache  = mutable.HashMap.empty[MethodFlowGraph, (Seq[CallEdge], Seq[CallGroup])]
  private val groups       = mutable.HashMap.empty[Seq[CallSite], CallGroup]
  private val creatorCache = mutable.HashMap.empty[MethodFlowGraph, Seq[Vertex]]

  def getCalls(callee: MethodFlowGraph): Seq[CallEdge]   = getCallers(callee)._1
  def getGroups(callee: MethodFlowGraph): Seq[CallGroup] = getCallers(callee)._2

  /** The function values and objects that carry the method's output to the calls that do not name it. */
  def getCarriers(callee: MethodFlowGraph): Seq[Vertex] =
    creatorCache.getOrElseUpdate(callee, program.creations(callee).filter(isCarrier(_, callee)))

  def mayBeOn(owner: ValueType, call: CallEdge): Boolean =
    findArgument(call, Port.Receiver).forall(receiver => owner.mayBeInstanceOf(types(receiver.typeName)))

  def isOnOwnReceiver(call: CallEdge): Boolean = findArgument(call, Port.Receiver).exists(_.identity.isReceiver)

  def isSatisfiedBy(required: RequiredOverride, call: CallEdge): Boolean =
    findArgument(call, required.port).forall: argument =>
      required.method.typeDecl.forall(owner => types(owner.fullName).mayBeInstanceOf(types(argument.typeName))) &&
        dispatcher.mayDispatchTo(argument, required.method)

  /** What the caller's own callers must satisfy: the callee's requirement, or else that the call runs the callee. */
  def findCallerRequirement(required: Option[RequiredOverride], call: CallEdge): Option[RequiredOverride] =
    def inherited =
      for requirement <- required; argument <- findArgument(call, requirement.port) if argument.identity.isReceiver
      yield requirement.copy(port = Port.Receiver)
    def own =
      for
        receiver <- call.site.callee if call.site.candidates.sizeIs > 1
        port     <- findParameter(receiver)
        method   <- call.callee.method if call.site.candidates.contains(method)
      yield RequiredOverride(port, method)
    inherited.orElse(own)

  private def findParameter(value: Vertex): Option[Int] = value.identity.port.filter(_ >= Port.Receiver)

  private def findArgument(call: CallEdge, port: Int): Option[Vertex] =
    call.arguments.collectFirst { case (argument, parameter) if parameter.port.contains(port) => argument }

  private def getCallers(callee: MethodFlowGraph) = callerCache.getOrElseUpdate(
    callee, {
      val calls = program.callers(callee).flatMap(dispatcher.getTargets(_).findEdge(callee))
      val (grouped, single) = calls.partition: call =>
        dispatcher.getTargets(call.site).isMegamorphic && !call.site.callee.exists(_.identity.isReceiver)
      val callsByTargets = grouped.groupBy(call => dispatcher.getTargets(call.site).callees)
      (single, callsByTargets.values.map(calls => groups.getOrElseUpdate(calls.map(_.site), CallGroup(calls))).toSeq)
    }
  )

  /** A class may implement many methods of a library's interface without being passed to it as a callback. */
  private def isCarrier(creation: Vertex, callee: MethodFlowGraph): Boolean = creation.origin match
    case Some(Origin.Allocated(typeName)) =>
      val isFunctional = callee.method.exists(method => program.models.functionalMethods(method.name))
      isFunctional && program.calls.getCallbacks(typeName).sizeIs <= Limits.MaxCallbacks ||
      creation.body.sites.exists: site =>
        site.dispatch == Dispatch.Callback && site.callee.exists(_.localRoots.contains(creation))
    case _ => true
