package lessmore.dataflow.pointsto

import lessmore.dataflow.graph.*

/** The functions and classes that a caller is known to pass for some of a method's parameters. */
private[dataflow] type KnownOrigins = Map[Vertex, Seq[Origin]]

/** A call site and one method that it runs. */
private[dataflow] final class CallEdge(val site: CallSite, val callee: MethodFlowGraph):
  val arguments: ArgumentBindings = ArgumentBindings.get(site, callee)

  /** Caches `Dispatcher.findKnownOrigins` for a caller that knows nothing about its own parameters. */
  private[pointsto] var localOrigins: Option[KnownOrigins] = None

/** The methods that a call runs. If `isOpen`, it may run a library's code instead.
  *
  * A receiver of a library type could be of almost any class. Such a call runs the `conditional` methods only for taint
  * in a field of their own class.
  */
private[dataflow] final class CallTargets(
    site: CallSite,
    val callees: Seq[MethodFlowGraph],
    val isOpen: Boolean,
    conditional: => Seq[MethodFlowGraph] = Nil
):
  val edges: List[CallEdge]                 = callees.iterator.map(CallEdge(site, _)).toList
  lazy val conditionalEdges: List[CallEdge] = conditional.iterator.map(CallEdge(site, _)).toList

  /** Whether the call has so many targets that one of them says little about what it returns. */
  val isMegamorphic: Boolean = callees.sizeIs > Limits.MaxCallTargets

  def findEdge(callee: MethodFlowGraph): Option[CallEdge] = edges.find(_.callee eq callee)
