package lessmore.query

import io.shiftleft.codepropertygraph.generated.Cpg
import lessmore.dataflow.FlowAnalysis
import lessmore.dataflow.guards.GuardAnalysis
import lessmore.semantics.ProgramSemantics

/** A graph and all the state derived from it. The session owns it, and passes it to steps as a context parameter. */
final class GraphContext private[lessmore] (private[lessmore] val cpg: Cpg):
  private lazy val semantics = ProgramSemantics(cpg)

  private[query] lazy val index: SourceIndex     = SourceIndex(semantics)
  private[query] lazy val guards: GuardAnalysis  = GuardAnalysis(semantics)
  private[lessmore] lazy val flows: FlowAnalysis = FlowAnalysis(semantics)
