package lessmore.dataflow.pointsto

import io.shiftleft.codepropertygraph.generated.nodes.MethodParameterIn
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*

/** The values that a call passes, each paired with the callee's parameter that receives it. */
private[dataflow] type ArgumentBindings = Seq[(Vertex, Vertex)]

private[dataflow] object ArgumentBindings:
  def get(site: CallSite, callee: MethodFlowGraph): ArgumentBindings =
    site.links.getOrElseUpdate(callee, bindArguments(site, callee))

  private def bindArguments(site: CallSite, callee: MethodFlowGraph): ArgumentBindings =
    lazy val parameters = callee.parameters.map(_._2).toSeq
    def restParameter = parameters.find(isVariadic).orElse(parameters.lastOption.filter(_ => site.candidates.nonEmpty))
    val positional = site.inputs.flatMap:
      case (Port.Every, value)    => parameters.map(value -> _)
      case (Port.Receiver, value) => callee.ports.get(Port.Receiver).map(value -> _)
      case (port, value)          => callee.ports.get(port).orElse(restParameter).map(value -> _)
    val named = site.named.flatMap: (name, value) =>
      callee.parameterNamed(name).orElse(parameters.lastOption).map(value -> _)
    val function = site.callee.flatMap: value =>
      if site.dispatch == Dispatch.Callback then Some(value -> callee.ports.getOrElse(Port.Receiver, callee.closure))
      else Option.when(callee.closure.out.nonEmpty)(value -> callee.closure)
    (positional ++ named ++ function).toList

  private def isVariadic(parameter: Vertex) = parameter.node.exists:
    case declaration: MethodParameterIn => declaration.isVariadic
    case _                              => false
