package lessmore.frontend.common

import io.joern.x2cpg.layers.ControlFlow
import io.joern.x2cpg.passes.controlflow.CfgCreationPass
import io.joern.x2cpg.passes.controlflow.cfgcreation.{Cfg, CfgCreator}
import io.joern.x2cpg.passes.controlflow.cfgdominator.CfgDominatorPass
import io.joern.x2cpg.passes.controlflow.codepencegraph.CdgPass
import io.shiftleft.codepropertygraph.generated.nodes.{ControlStructure, Method}
import io.shiftleft.codepropertygraph.generated.{ControlStructureTypes, DiffGraphBuilder}
import io.shiftleft.semanticcpg.language.*
import io.shiftleft.semanticcpg.layers.LayerCreatorContext

/** Joern's control flow layer, with the edges of each method from `createBuilder`. */
final class ControlFlowLayer(createBuilder: (Method, DiffGraphBuilder) => CfgBuilder = CfgBuilder(_, _))
    extends ControlFlow:
  override def create(context: LayerCreatorContext): Unit =
    val edgePass = new CfgCreationPass(context.cpg):
      override def runOnPart(diff: DiffGraphBuilder, method: Method): Unit = createBuilder(method, diff).run()
    Seq(edgePass, CfgDominatorPass(context.cpg), CdgPass(context.cpg)).foreach(_.createAndApply())

/** Without a `catch`, Joern translates a `finally` block as a handler too, which doubles its edges at each nesting. */
class CfgBuilder(method: Method, diff: DiffGraphBuilder) extends CfgCreator(method, diff):
  override protected def cfgForTryStatement(statement: ControlStructure): Cfg = statement.astChildren.toSeq match
    case Seq(body, cleanup: ControlStructure) if cleanup.controlStructureType == ControlStructureTypes.FINALLY =>
      cfgFor(body) ++ cfgFor(cleanup)
    case _ => super.cfgForTryStatement(statement)
