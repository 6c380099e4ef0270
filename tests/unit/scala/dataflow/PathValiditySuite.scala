package lessmore.dataflow

import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.paths.PathBuilder
import lessmore.semantics.ProgramSemantics
import lessmore.testing.importJavaProject

import scala.concurrent.duration.*
import scala.util.Random

/** Every path of seeded random queries can be followed. */
class PathValiditySuite extends munit.FunSuite:
  override val munitTimeout: Duration = 10.minutes

  private val MaxPathsPerQuery = 150

  private lazy val paths: Seq[(FlowQuery, PathChecker)] =
    Seq("cases", "generated", "tightly_coupled", "jsoup").flatMap(findPaths)

  private def findPaths(project: String): Seq[(FlowQuery, PathChecker)] =
    val (cpg, random) = (importJavaProject(project), Random(project.hashCode))
    val analysis      = FlowAnalysis(ProgramSemantics(cpg))
    val program       = analysis.model.program
    val types         = DeclaredTypes(program)
    // Node ids differ from one import to the next.
    def draw(nodes: Iterable[AstNode], count: Int) = random.shuffle(
      nodes.toSeq.distinct.sortBy(node => (node.file.name.headOption, node.lineNumber, node.columnNumber, node.code))
    ).take(count)
    val calls      = cpg.call.nameNot("<operator>.*").toSeq
    val candidates = cpg.method.isExternal(false).parameter.indexGt(0).toSeq ++ calls.filter(_.name == "source")
    val queries = Granularity.values.toSeq.flatMap: granularity =>
      val query = FlowQuery(draw(candidates, 40), draw(calls.flatMap(_.argument), 3000), granularity = granularity)
      val steps = random.shuffle(analysis.findFlows(query)).take(MaxPathsPerQuery).flatMap(_.path.drop(1).dropRight(1))
      val (barriers, waypoints) = draw(steps, 40).splitAt(10)
      Seq(query, query.copy(barriers = barriers), query.copy(barriers = barriers, waypoints = waypoints))
    for
      query <- queries
      (graph, connections) = analysis.findConnections(query)
      connection <- random.shuffle(connections).take(MaxPathsPerQuery)
      transitions = PathBuilder(graph).expandSummaries(connection.transitions()) if transitions.nonEmpty
    yield query -> PathChecker(program, types, graph.facts, transitions)

  test("each return matches its call"):
    assert(paths.sizeIs > 1000, paths.size)
    assertEquals(paths.flatMap(_._2.findUnmatchedReturns).distinct, Nil)

  test("types agree from step to step"):
    assertEquals(paths.flatMap(_._2.findTypeConflicts).distinct, Nil)

  test("no step is a barrier"):
    val restricted = paths.filter(_._1.barriers.nonEmpty)
    assert(restricted.sizeIs > 500, restricted.size)
    assertEquals(restricted.count((query, path) => path.passesAny(query.barriers)), 0)

  test("a path passes one of its query's waypoints"):
    val restricted = paths.filter(_._1.waypoints.nonEmpty)
    assert(restricted.sizeIs > 200, restricted.size)
    assertEquals(restricted.count((query, path) => !path.passesAny(query.waypoints)), 0)
