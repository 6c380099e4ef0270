package lessmore.frontend.java.graph

import io.joern.x2cpg.passes.controlflow.cfgcreation.Cfg
import io.shiftleft.codepropertygraph.generated.DiffGraphBuilder
import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, JumpTarget, Method}
import io.shiftleft.semanticcpg.language.*
import lessmore.frontend.common.CfgBuilder

/** Links a labelled `break` to the end of its statement. Joern links it back to the label. */
final class LabelledCfgBuilder(method: Method, diff: DiffGraphBuilder) extends CfgBuilder(method, diff):
  override protected def cfgFor(node: AstNode): Cfg =
    val cfg    = super.cfgFor(node)
    def labels = node.astParent.astChildren.takeWhile(_ != node).toSeq.reverse.takeWhile(_.isInstanceOf[JumpTarget])
    val (breaks, otherJumps) =
      cfg.jumpsToLabel.partition((jump, label) => jump.code.startsWith("break") && labels.exists(_.code == label))
    if breaks.isEmpty then cfg
    else cfg.copy(fringe = cfg.fringe ++ breaks.map(_._1 -> Cfg.AlwaysEdge), jumpsToLabel = otherJumps)
