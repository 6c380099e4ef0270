package lessmore.dataflow.solver

import lessmore.dataflow.graph.*
import lessmore.dataflow.pointsto.{ArgumentBindings, EntryPoints}

import scala.collection.mutable

/** Which objects a write to an instance field may reach without a call that connects them. */
private[dataflow] enum Sharing:
  /** The receivers of the methods that external code may call. */
  case Receivers

  /** Those, and the objects that external code injects. */
  case Components

/** Links the writers of a field to its readers on long-lived objects, such as servlets and injected services. */
private[dataflow] final class SharedFields(program: Program, entryPoints: EntryPoints):
  private val holderCache = mutable.HashMap.empty[Label, Seq[Vertex]]

  def findSharing(holder: Vertex): Option[Sharing] =
    if isComponent(holder) then Some(Sharing.Components)
    else Option.when(holder.isReceiver && entryPoints.isExposed(holder.body))(Sharing.Receivers)

  /** Whether external code made the object, and none of the project's calls decides which object it is. */
  private def isComponent(holder: Vertex): Boolean =
    if holder.isReceiver then entryPoints.isEntry(holder.body) else entryPoints.isInjected(holder)

  /** The shared objects on which `field` is read. */
  def getHolders(field: Label, sharing: Sharing): Seq[Vertex] =
    holderCache.getOrElseUpdate(field, findHolders(field)).filter(sharing == Sharing.Components || _.isReceiver)

  /** Walks from the reads of the field up through the callers that pass the object as a receiver. */
  private def findHolders(field: Label): Seq[Vertex] =
    val visited = mutable.LinkedHashSet.empty[Vertex]
    var level   = program.loads(field).map(_.from)
    for _ <- 0 to Limits.MaxReaderDepth do
      val roots = level.flatMap(_.localRoots).filter(visited.add)
      level = roots.flatMap(findPredecessors)
    visited.toSeq.filter(findSharing(_).isDefined)

  private def findPredecessors(root: Vertex): Seq[Vertex] =
    val body = root.body
    if root.port.exists(_ >= Port.Receiver) then
      for site <- program.callers(body); case (argument, `root`) <- ArgumentBindings.get(site, body) yield argument
    else
      // A lambda and an inner object reach the outer object through a hidden field.
      for
        load <- root.in
        case Step.Load(label) <- Seq(load.step) if label.isHidden
        store <- if label.isOuter then program.stores(label) else program.creations(body).flatMap(_.in)
        case Step.Store(stored, _) <- Seq(store.step) if label.reads(stored)
      yield store.from
