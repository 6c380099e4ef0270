package lessmore.dataflow.solver

import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, Call}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.{Program, Vertex, Write}

import scala.collection.mutable

/** Translates the nodes of a query to the vertices and facts of a solver. */
private[dataflow] final class NodeFacts(program: Program, val solver: TabulationSolver, deadline: QueryDeadline):
  private val seedsByNode = mutable.LongMap.empty[Seq[Int]]

  /** The facts by which a source taints its values. Adds them to the solver. */
  def getSeeds(source: AstNode): Seq[Int] = seedsByNode.getOrElseUpdate(
    source.id, {
      deadline.check()
      program.vertices(source).filter(isResult).flatMap(vertex => solver.addSeeds(vertex, findFilling(vertex))).toList
    }
  )

  /** The facts by which a sink's value, or something that it contains, is tainted. */
  def findEnds(sink: AstNode): Seq[Int] =
    for
      vertex <- program.vertices(sink, lowering = false) if vertex.isReferenceArgument || !vertex.body.node.isMethodRef
      fact   <- solver.graph.getFactsAt(vertex) if isVisible(solver.graph.getTaint(fact), vertex)
    yield fact

  /** A method that has not been lowered has no facts, so its nodes need no vertices. */
  def findVertices(nodes: Iterable[AstNode]): Seq[Vertex] =
    nodes.iterator.flatMap(program.vertices(_, lowering = false)).filter(isResult).toSeq

  /** A character code is followed so that it can become text again. As a number it is clean. */
  private def isVisible(taint: Taint, vertex: Vertex): Boolean =
    taint.isPresentAt(vertex.moment) && !taint.path.isHidden && !(vertex.isNumber && taint.content.isFromText)

  /** A method reference stands for its call's arguments only as a sink. */
  private def isResult(vertex: Vertex): Boolean = !vertex.isReferenceArgument

  /** A variable that is named as a source, and passed to a library, is also what that call fills it with. */
  private def findFilling(source: Vertex): Option[Write] = source.body.fillings.get(source).filter: _ =>
    source.node.exists:
      case call: Call => call.name.startsWith("<operator>")
      case other      => other.isIdentifier
