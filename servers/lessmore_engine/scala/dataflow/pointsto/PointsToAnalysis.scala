package lessmore.dataflow.pointsto

import io.shiftleft.codepropertygraph.generated.ModifierTypes
import io.shiftleft.codepropertygraph.generated.nodes.MethodParameterIn
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax

import scala.collection.mutable

/** Finds on demand where a receiver or a function was created, without call contexts and with one cell for each field.
  *
  * With `searchesContainers` it also looks inside collections. That pays only for functions, which no call names.
  */
private final class PointsToAnalysis(program: Program, entryPoints: EntryPoints, searchesContainers: Boolean):

  /** A search for what lies under `path` in a value or field: back to where it is created, or on to where it is filled. */
  private final case class Demand(subject: Vertex | Label, path: List[Label], isBackward: Boolean):
    lazy val successors: List[Demand] = Successors(this).result
    lazy val origin: Option[Origin] = subject match
      case value: Vertex if isBackward && isOrigin(value, path) => value.origin.orElse(Some(Origin.Unknown))
      case _                                                    => None
    var latestSearchId = -1

  private val demands   = mutable.HashMap.empty[Demand, Demand]
  private val searchIds = Iterator.from(0)

  /** Stands for what a function returns. No variable can have this name. */
  private val Returned = Label.Captured("<result>", None)

  /** The origins, nearest first. With `stopsAtUnknown`, none follows the first that is unknown. */
  def findOrigins(value: Vertex, stopsAtUnknown: Boolean): Seq[Origin] =
    val (searchId, origins) = (searchIds.next(), mutable.LinkedHashSet.empty[Origin])
    val queue               = mutable.ArrayBuffer.empty[Demand]
    def discover(demand: Demand): Unit = if demand.latestSearchId != searchId then
      demand.latestSearchId = searchId
      queue += demand
    discover(internDemand(value, Nil, isBackward = true))
    var (index, isStopped) = (0, false)
    while index < queue.size && !isStopped do
      origins ++= queue(index).origin
      isStopped = stopsAtUnknown && queue(index).origin.contains(Origin.Unknown)
      if !isStopped && queue.size < Limits.MaxOriginSearchSize then queue(index).successors.foreach(discover)
      index += 1
    if queue.size >= Limits.MaxOriginSearchSize then origins += Origin.Unknown
    origins.toSeq

  private def internDemand(subject: Vertex | Label, path: List[Label], isBackward: Boolean): Demand =
    val demand = Demand(subject, path, isBackward)
    demands.getOrElseUpdate(demand, demand)

  private def isOrigin(value: Vertex, path: List[Label]): Boolean = (value.origin, path) match
    case (Some(Origin.Function(_)), Returned :: _) => false
    case (Some(origin), _)                         => path.isEmpty || origin == Origin.Unknown
    case (None, _) if value.isImmutable            => !searchesContainers && path.isEmpty
    case (None, _) =>
      isPublicParameter(value) || value.in.exists(isOpaque) || entryPoints.isInjected(value) ||
      value.port.exists(_ >= Port.Receiver) && entryPoints.isEntry(value.body)

  private def isOpaque(edge: Edge) = edge.step match
    case Step.Derive | Step.Catch(_) => true
    case Step.Load(label)            => !searchesContainers && !label.isField && !label.isHidden
    case _                           => false

  private def isPublicParameter(value: Vertex) = value.node.exists(_.isInstanceOf[MethodParameterIn]) &&
    value.body.method.exists(method => Syntax.has(method, ModifierTypes.PUBLIC) && method.name != Syntax.Constructor)

  /** Collects the demands that one demand leads to. */
  private final class Successors(demand: Demand):
    private val successors = List.newBuilder[Demand]

    def result: List[Demand] =
      demand match
        case Demand(field: Label, path, true)   => program.stores(field).foreach(edge => addBackward(edge.from, path))
        case Demand(field: Label, path, false)  => program.loads(field).foreach(edge => addForward(edge.to, path))
        case Demand(value: Vertex, path, true)  => stepBackward(value, path)
        case Demand(value: Vertex, path, false) => stepForward(value, path)
      successors.result()

    private def addBackward(subject: Vertex | Label, path: List[Label]): Unit =
      if path.sizeIs <= Limits.MaxFieldsInPath then successors += internDemand(subject, path, isBackward = true)

    private def addForward(subject: Vertex | Label, path: List[Label]): Unit = subject match
      case value: Vertex if value.isImmutable => ()
      case _ =>
        if path.sizeIs <= Limits.MaxFieldsInPath then successors += internDemand(subject, path, isBackward = false)

    private def stepBackward(value: Vertex, path: List[Label]): Unit =
      if isFilledLater(path) then addForward(value, path) else addStoredValues(value, path)
      if !value.isImmutable && (path.nonEmpty || value.origin.isEmpty) then
        for edge <- value.in do
          edge.step match
            case Step.Load(label) if label.isField =>
              addBackward(label, path)
              if isFilledLater(path) then addForward(label, path)
            case Step.Load(label) => if searchesContainers || label.isHidden then addBackward(edge.from, label :: path)
            case Step.IfOpen(site) if (value eq site.result) && isResolvedBySearch(site) => ()
            case _ => if edge.isCopy then addBackward(edge.from, path)
        value.port.filter(_ >= Port.Closure).foreach(addArguments(value, _, path))
        value.resultOf.foreach(addResults(_, path))
      for case (Some(Origin.Function(node)), Returned :: rest) <- Some((value.origin, path)) do
        addBackward(program.body(node).result, rest)

    private def stepForward(value: Vertex, path: List[Label]): Unit =
      addStoredValues(value, path)
      for edge <- value.out do
        edge.step match
          case Step.Store(label, _) if label.isField                         => addForward(label, path)
          case Step.Store(label, _)                                          => addBackward(edge.to, label :: path)
          case Step.Load(label) if path.sizeIs > 1 && label.reads(path.head) => addForward(edge.to, path.tail)
          case _ => if edge.isCopy then addForward(edge.to, path)
      if value eq value.body.result then program.callers(value.body).foreach(site => addForward(site.result, path))
      for site <- value.sites do
        for
          callee <- site.candidates;
          case (`value`, parameter) <- ArgumentBindings.get(site, program.selectBody(site, callee))
        do
          addForward(parameter, path)
        path match
          case Label.Output(callee, port, _) :: rest if site.callee.contains(value) && site.callsValue =>
            for (argument, parameter) <- ArgumentBindings.get(site, callee) if parameter.port.contains(port) do
              addBackward(argument, rest)
          case _ => ()

    /** Whether this search will itself find out if the call leaves the project. */
    private def isResolvedBySearch(site: CallSite) = site.dispatch match
      case Dispatch.Functional(true) => site.candidates.nonEmpty
      case _ => site.callee.exists(function => program.models.functionalTypes(function.typeName))

    private def addArguments(parameter: Vertex, port: Int, path: List[Label]): Unit =
      val callee = parameter.body
      for site <- program.callers(callee); case (argument, `parameter`) <- ArgumentBindings.get(site, callee) do
        addBackward(argument, path)
      for function <- program.creations(callee) do
        if port <= Port.Receiver then addBackward(function, path)
        else addForward(function, Label.Output(callee, port, 0) :: path)

    private def addResults(site: CallSite, path: List[Label]): Unit =
      site.candidates.foreach(callee => addBackward(program.selectBody(site, callee).result, path))
      if site.callsValue then site.callee.foreach(addBackward(_, Returned :: path))

    /** A function's captured variables and its result are fixed where it is created. */
    private def isFilledLater(path: List[Label]) = path.headOption.exists(!_.isInstanceOf[Label.Captured])

    private def addStoredValues(value: Vertex, path: List[Label]): Unit =
      for edge <- value.in; head <- path.headOption do
        edge.step match
          case Step.Store(label, _) if head.reads(label) => addBackward(edge.from, path.tail)
          case _                                         => ()
