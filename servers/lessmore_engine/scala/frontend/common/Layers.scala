package lessmore.frontend.common

import io.joern.x2cpg.frontendspecific.pysrc2cpg
import io.joern.x2cpg.layers.{Base, CallGraph, TypeRelations}
import io.joern.x2cpg.passes.frontend.XTypeRecoveryConfig
import io.shiftleft.codepropertygraph.generated.{Cpg, DiffGraphBuilder, Languages}
import io.shiftleft.semanticcpg.language.*
import io.shiftleft.semanticcpg.layers.{LayerCreator, LayerCreatorContext}

/** Joern's layers up to the call graph, for the language of a graph. */
def stockLayers(cpg: Cpg): Seq[LayerCreator] =
  if cpg.metaData.language.contains(Languages.PYTHONSRC) then
    Seq(Base(), ControlFlowLayer(), TypeRelations(), PythonCalls())
  else Seq(Base(), TypeRelations(), CallGraph())

/** Python's calls have no targets until types are recovered from its imports and assignments. */
private final class PythonCalls extends CallGraph:
  override def create(context: LayerCreatorContext): Unit =
    super.create(context)
    pysrc2cpg.postProcessingPasses(context.cpg, XTypeRecoveryConfig()).foreach(_.createAndApply())

def change(cpg: Cpg)(describe: DiffGraphBuilder => Unit): Unit =
  val diff = Cpg.newDiffGraphBuilder
  describe(diff)
  flatgraph.DiffGraphApplier.applyDiff(cpg.graph, diff)
