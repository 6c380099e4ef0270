package lessmore.dataflow.pointsto

import io.shiftleft.codepropertygraph.generated.ModifierTypes
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax

import scala.collection.mutable

/** Where code outside the project calls into it, and which objects it supplies. */
private[dataflow] final class EntryPoints(program: Program):
  private val entryCache    = mutable.HashMap.empty[MethodFlowGraph, Boolean]
  private val exposedCache  = mutable.HashMap.empty[MethodFlowGraph, Boolean]
  private val injectedCache = mutable.HashMap.empty[Label, Boolean]

  /** Whether only external code can be the first to call the method. */
  def isEntry(body: MethodFlowGraph): Boolean =
    entryCache.getOrElseUpdate(body, body.method.exists(program.calls.isEntryPoint))

  /** Whether external code may call the method, even if the project calls it too. */
  def isExposed(body: MethodFlowGraph): Boolean = exposedCache.getOrElseUpdate(
    body,
    body.method.exists(method => (method +: method.typeDecl.toSeq).forall(Syntax.has(_, ModifierTypes.PUBLIC))) ||
      isEntry(body)
  )

  /** Whether the value is read from a field that only external code fills, as a framework does. */
  def isInjected(value: Vertex): Boolean = value.in.exists: edge =>
    edge.step match
      case Step.Load(label) => label.isField && isInjectedField(label)
      case _                => false

  private def isInjectedField(field: Label): Boolean = injectedCache.getOrElseUpdate(
    field,
    !field.isHidden && {
      val roots = program.stores(field).flatMap(_.from.localRoots)
      roots.isEmpty || roots.exists(root => root.port.exists(_ > Port.Receiver) && isEntry(root.body))
    }
  )
