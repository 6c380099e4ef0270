package lessmore.dataflow

import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.{CallSite, Label, MethodFlowGraph, Program, Vertex}
import lessmore.dataflow.paths.Transition
import lessmore.dataflow.pruning.QueryGraph.getFact
import lessmore.dataflow.solver.FactGraph

import scala.collection.mutable

/** Which classes a value of a declared type can be, from the graph's declarations and none of the solver's code. */
private final class DeclaredTypes(program: Program):
  private val parents =
    program.cpg.typeDecl.isExternal(false).map(declaration =>
      declaration.fullName -> declaration.inheritsFromTypeFullName
    ).toMap +
      ("java.lang.String" -> Nil)

  private def getAncestors(name: String): Set[String] = parents.getOrElse(name, Nil).toSet.flatMap(getAncestors) + name

  private val subtypes =
    parents.keys.toSeq.flatMap(name => getAncestors(name).map(_ -> name)).groupMap(_._1)(_._2)

  /** None for a library's type, whose subtypes the graph lacks. */
  def findClasses(typeName: String): Option[Set[String]] =
    Option.when(parents.contains(typeName))(subtypes(typeName).toSet)

/** Checks one path, whose summaries have been expanded. */
private final class PathChecker(program: Program, types: DeclaredTypes, facts: FactGraph, path: Seq[Transition]):
  /** The facts before and after each transition. A return starts at the callee's exit, and not at the call. */
  private val moves = path.scanLeft(getFact(path.head.from))((_, next) => getFact(next.to)).zip(path)

  private val visitedFacts = getFact(path.head.from) +: path.map(transition => getFact(transition.to))

  def passesAny(nodes: Iterable[AstNode]): Boolean =
    val nodeSet = nodes.toSet
    visitedFacts.exists: fact =>
      val (vertex, taint) = (facts.getVertex(fact), facts.getTaint(fact))
      vertex.node.exists(nodeSet) && !vertex.isReferenceArgument && !taint.isBackward && taint.isPresentAt(
        vertex.moment
      )

  def findUnmatchedReturns: Seq[String] =
    var openCalls     = List.empty[(Int, Int)]
    val seenSummaries = mutable.Set.empty[Int]
    moves.flatMap: (current, transition) =>
      val (from, to, kind) = (getFact(transition.from), getFact(transition.to), facts.getKind(transition.edge))
      val (source, target) = (facts.getVertex(from), facts.getVertex(to))
      val isValid = kind match
        case FactGraph.Step => from == current && (source.body eq target.body)
        case FactGraph.Call =>
          openCalls ::= from -> to
          from == current && getSites(source).exists(mayRun(_, target.body))
        case summary if summary >= 0 =>
          val (entry, exit) = (facts.getEntry(summary), facts.getExit(summary))
          val isExpanded    = current == exit && openCalls.headOption.contains(from -> entry)
          if isExpanded then openCalls = openCalls.tail
          // A summary is expanded once. Elsewhere, as in a recursive call, it stands for both the call and the return.
          val mayBeCollapsed =
            !seenSummaries.add(summary) || openCalls.exists(_._2 == entry) || facts.getTaint(exit).isPending
          (isExpanded || from == current && mayBeCollapsed) &&
          getSites(source).exists(site => mayRun(site, facts.getVertex(exit).body) && receivesFrom(site, target))
        case _ if target eq program.cell =>
          val isFieldOrReturn = facts.getTaint(to).path.labels.headOption.exists(_.isField) || openCalls.isEmpty
          openCalls = Nil
          from == current && isFieldOrReturn
        case _ =>
          val isCaller = target.body.sites.exists(site => mayRun(site, source.body) && receivesFrom(site, target))
          from == current && openCalls.isEmpty && ((source eq program.cell) || isCaller || isFunctionOutput(to))
      Option.unless(isValid)(s"edge kind $kind from ${describe(from)} to ${describe(to)}")

  /** One class must fit a step's type, own its tainted field, and fit the previous typed step of the same value. */
  def findTypeConflicts: Seq[String] =
    var previous = Option(visitedFacts.head)
    moves.flatMap: (current, transition) =>
      val to       = getFact(transition.to)
      val compared = previous.filter(_ => isSameValue(current, transition)).toSeq :+ to
      previous = if types.findClasses(facts.getVertex(to).typeName).isDefined then Some(to) else compared.headOption
      Option.when(compared.flatMap(findClasses).reduceOption(_ & _).exists(_.isEmpty)):
        compared.map(describe).mkString(" cannot be ")

  private def findClasses(fact: Int): Option[Set[String]] =
    val owner = facts.getTaint(fact).path.labels.headOption.collect { case Label.Field(_, owner) => owner }
    (owner ++ Seq(facts.getVertex(fact).typeName)).flatMap(types.findClasses).reduceOption(_ & _)

  private def isSameValue(current: Int, transition: Transition): Boolean =
    val (to, kind)       = (getFact(transition.to), facts.getKind(transition.edge))
    val (source, target) = (facts.getVertex(current), facts.getVertex(to))
    def edges            = source.out.filter(_.to eq target) ++ source.in.filter(_.from eq target)
    (facts.getTaint(current).path eq facts.getTaint(to).path) && (target ne program.cell) && (
      if kind == FactGraph.Step then edges.nonEmpty && edges.forall(_.isCopy)
      else kind < 0 || current == facts.getExit(kind)
    )

  private def getSites(value: Vertex): Seq[CallSite] = value.sites ++ value.resultOf

  private def mayRun(site: CallSite, callee: MethodFlowGraph): Boolean =
    site.callsValue || callee.method.exists(site.candidates.contains)

  private def receivesFrom(site: CallSite, value: Vertex): Boolean =
    (site.result +: site.raised +: site.handed).contains(value)

  private def isFunctionOutput(fact: Int): Boolean =
    facts.getTaint(fact).path.labels.headOption.exists(_.isInstanceOf[Label.Output])

  private def describe(fact: Int): String =
    val vertex = facts.getVertex(fact)
    s"$vertex `${vertex.node.fold("")(_.code.take(60))}`: ${vertex.typeName} ${facts.getTaint(fact)}"
