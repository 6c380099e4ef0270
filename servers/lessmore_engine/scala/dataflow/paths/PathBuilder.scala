package lessmore.dataflow.paths

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.pruning.QueryGraph
import lessmore.dataflow.solver.FactGraph
import lessmore.semantics.Syntax

import scala.collection.mutable

/** Turns a path through the fact graph into the source lines that a reader needs. */
private[dataflow] final class PathBuilder(graph: QueryGraph):
  import graph.facts

  /** A node that a path can show, and the ids of its method and line. */
  private final class PathStep(val node: AstNode):
    private val method = Syntax.enclosingMethod(node)

    val location: Long = method.fold(0)(_.seq).toLong << 32 | node.lineNumber.getOrElse(0)

    val hasSourceText: Boolean = node.lineNumber.isDefined &&
      !(Iterator(node) ++ method.filter(_.name != Syntax.Constructor)).exists(Syntax.isGenerated)

  private val expansion = SummaryExpansion(graph)

  // The paths of one query overlap a great deal.
  private val stepsByNode = mutable.LongMap.empty[PathStep]
  private val stepsByEdge = mutable.LongMap.empty[List[PathStep]]

  def expandSummaries(transitions: Seq[Transition]): Seq[Transition] = expansion.expand(transitions)

  /** Keeps the last step on each line, which is its outermost expression. */
  def buildPath(source: AstNode, transitions: Seq[Transition], sink: AstNode): Seq[AstNode] =
    val steps =
      expandSummaries(transitions).flatMap(next => stepsByEdge.getOrElseUpdate(next.edge, findSteps(next.edge)))
    val kept = steps.lazyZip(steps.drop(1) :+ getStep(sink)).collect {
      case (step, next) if step.location != next.location => step
    }
    if source == sink then Seq(sink)
    else source +: kept.toVector.dropWhile(_.location == getStep(source).location).map(_.node) :+ sink

  private def findSteps(edge: Int): List[PathStep] =
    val (previous, fact) = (facts.getSource(edge), facts.getTarget(edge))
    val (vertex, taint)  = (facts.getVertex(fact), facts.getTaint(fact))
    val isCall           = facts.getKind(edge) == FactGraph.Call && !taint.isPending
    val call             = facts.getVertex(previous).sites.headOption.filter(_ => isCall).flatMap(_.write.node)
    val write            = taint.write.filterNot(facts.getTaint(previous).write.contains).flatMap(_.node)
    val value            = vertex.node.filter(!taint.isBackward && taint.isPresentAt(vertex.moment) && isInformative(_))
    List(call, write, value).flatten.map(getStep).filter(_.hasSourceText)

  private def getStep(node: AstNode): PathStep = stepsByNode.getOrElseUpdate(node.id, PathStep(node))

  private def isInformative(node: AstNode): Boolean = node match
    case parameter: MethodParameterIn => parameter.name != "this"
    case _: Return | _: MethodRef     => true
    case call: Call => !call.name.startsWith("<operator") || Syntax.assigns(call.name) || call.name.endsWith(".throw")
    case _          => false
