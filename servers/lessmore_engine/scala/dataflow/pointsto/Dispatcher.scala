package lessmore.dataflow.pointsto

import io.shiftleft.codepropertygraph.generated.nodes.Method
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax

import scala.collection.mutable

/** Resolves a call to the methods that it runs, from the origins of its receiver or function. */
private[dataflow] final class Dispatcher(program: Program, entryPoints: EntryPoints):
  import program.{dialect, hierarchy}

  private val classOrigins    = PointsToAnalysis(program, entryPoints, searchesContainers = false)
  private val functionOrigins = PointsToAnalysis(program, entryPoints, searchesContainers = true)

  private val generalTargets     = VertexMap[CallTargets]()
  private val specializedTargets = mutable.HashMap.empty[(CallSite, Seq[Origin]), CallTargets]
  private val affectsDispatch    = mutable.HashMap.empty[Vertex, Boolean]

  def getTargets(site: CallSite, known: KnownOrigins = Map.empty): CallTargets =
    val origins =
      if known.isEmpty || site.dispatch == Dispatch.Direct then None else site.callee.flatMap(findOrigins(_, known))
    origins match
      case Some(origins) => specializedTargets.getOrElseUpdate((site, origins), resolveCall(site, origins))
      case None          => generalTargets.getOrElseUpdate(site.result, resolveCall(site))

  /** The origins of the call's arguments, where they are known and could resolve a call in the callee. */
  def findKnownOrigins(call: CallEdge, known: KnownOrigins): KnownOrigins =
    def compute =
      val bound =
        for
          (argument, parameter) <- call.arguments if !argument.isImmutable
          // Passing classes on through every parameter would analyse long call chains once for each class.
          origins <-
            findOrigins(argument, if parameter.isReceiver then known else known.filter(_._2.exists(isFunction)))
          if origins.exists(isPolymorphic) && call.arguments.count(_._2 eq parameter) == 1 && mayAffectDispatch(
            parameter
          )
        yield parameter -> origins
      if bound.map(_._2.size).sum > Limits.MaxBoundOrigins then Map.empty else bound.toMap
    if known.nonEmpty then compute
    else
      if call.localOrigins.isEmpty then call.localOrigins = Some(compute)
      call.localOrigins.get

  /** Whether a virtual call on `receiver` can run `method`, by the receiver's local origins. */
  def mayDispatchTo(receiver: Vertex, method: Method): Boolean = findOrigins(receiver, Map.empty).forall:
    _.exists:
      case Origin.Allocated(typeName) =>
        val overrides = hierarchy.getSupertypes(typeName).flatMap(hierarchy.findDeclaration).flatMap(_.method)
          .filter(other =>
            other.name == method.name && other.signature == method.signature && program.calls.hasBody(other)
          )
        selectOverrides(typeName, overrides).contains(method)
      case _ => true

  /** Whether a parameter is the receiver of an unresolved call, in its own method or in one that it calls. */
  private def mayAffectDispatch(parameter: Vertex): Boolean =
    val visited = mutable.HashSet.empty[Vertex]
    def reachesReceiver(value: Vertex): Boolean = visited.add(value) && (
      value.out.exists(edge => edge.isCopy && reachesReceiver(edge.to)) ||
        value.sites.exists: site =>
          def arguments =
            site.candidates.iterator.flatMap(callee => ArgumentBindings.get(site, program.selectBody(site, callee)))
          site.dispatch != Dispatch.Direct && site.callee.contains(value) ||
          arguments.exists((argument, next) => (argument eq value) && reachesReceiver(next))
    )
    affectsDispatch.getOrElseUpdate(parameter, reachesReceiver(parameter))

  private def findOrigins(value: Vertex, known: KnownOrigins): Option[Seq[Origin]] =
    val origins = value.localRoots.map(root => root.origin.map(Seq(_)).orElse(known.get(root)))
    Option.when(origins.nonEmpty && origins.forall(_.isDefined))(origins.flatten.flatten.distinct)

  private def isFunction(origin: Origin) = origin.isInstanceOf[Origin.Function]

  private def isPolymorphic(origin: Origin) = origin match
    case Origin.Function(_) => true
    case Origin.Allocated(typeName) =>
      hierarchy.findDeclaration(typeName).exists: declaration =>
        declaration.inheritsFromTypeFullName.exists(!dialect.isRootType(_)) || hierarchy.getSubtypes(
          typeName
        ).sizeIs > 1
    case _ => false

  /** A project class may implement a standard library type, but most objects of that type are the library's. */
  private def hasLibraryReceiver(site: CallSite): Boolean = site.callee.exists: receiver =>
    site.candidates.map(_.name).exists(dialect.isProtocolMethod) || program.models.universalTypes(
      receiver.typeName
    ) || dialect.isStandardLibraryType(receiver.typeName) &&
      hierarchy.findDeclaration(receiver.typeName).isEmpty

  private def resolveCall(site: CallSite): CallTargets =
    if site.dispatch == Dispatch.Direct then
      CallTargets(site, site.candidates.map(program.selectBody(site, _)), isOpen = false)
    else
      val analysis = if site.callsValue then functionOrigins else classOrigins
      // An unknown receiver of a project type runs every candidate, so further origins could add nothing.
      val stopsAtUnknown = !site.callsValue && !hasLibraryReceiver(site)
      resolveCall(site, site.callee.toSeq.flatMap(analysis.findOrigins(_, stopsAtUnknown)))

  private def resolveCall(site: CallSite, origins: Seq[Origin]): CallTargets =
    val isCallback = site.dispatch == Dispatch.Callback
    val isVague    = hasLibraryReceiver(site)
    val calleesByOrigin = origins.map:
      case Origin.Function(node) if site.callsValue => Seq(node)
      case Origin.Allocated(typeName) if isCallback => program.calls.getCallbacks(typeName)
      case Origin.Allocated(typeName)               => selectOverrides(typeName, site.candidates)
      case Origin.Unknown if isCallback             => program.calls.getCallbacks(site.callee.fold("")(_.typeName))
      case Origin.Unknown if !isVague               => site.candidates
      case _                                        => Nil
    val mayLeaveProject = origins.isEmpty || origins.contains(Origin.Unknown) ||
      origins.zip(calleesByOrigin).exists((origin, callees) =>
        callees.isEmpty && !(isCallback && origin == Origin.Library)
      )
    val isUnresolved = calleesByOrigin.forall(_.isEmpty) && !isVague && !origins.exists(isLibraryObject)
    val callees      = if isUnresolved then site.candidates else calleesByOrigin.flatten.distinct
    val isOpen       = if site.dispatch == Dispatch.Functional(isOwn = true) then callees.isEmpty else mayLeaveProject
    def conditional  = if isVague && mayLeaveProject then site.candidates.diff(callees) else Nil
    CallTargets(site, callees.map(program.selectBody(site, _)), isOpen, conditional.map(program.selectBody(site, _)))

  private def isLibraryObject(origin: Origin) = origin match
    case Origin.Allocated(typeName) => hierarchy.findDeclaration(typeName).isEmpty
    case _                          => false

  /** The candidates that an instance of the class inherits: a class's before an interface's default method. */
  private def selectOverrides(typeName: String, candidates: Seq[Method]): Seq[Method] =
    val owners = hierarchy.getSupertypes(typeName).flatMap(hierarchy.findDeclaration).sortBy(Syntax.has(_, "INTERFACE"))
    owners.iterator.map(owner => candidates.filter(_.typeDecl.contains(owner))).find(_.nonEmpty).getOrElse(Nil)
