package lessmore.frontend.common

import io.joern.dataflowengineoss.DefaultSemantics
import io.joern.dataflowengineoss.layers.dataflows.OssDataFlow
import io.joern.dataflowengineoss.passes.reachingdef.EdgeValidator
import io.joern.dataflowengineoss.semanticsloader.Semantics
import io.joern.dataflowengineoss.firstIdentifierFromCapturedScopes
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{Cpg, DiffGraphBuilder, EdgeTypes}
import io.shiftleft.semanticcpg.language.*
import io.shiftleft.semanticcpg.layers.{LayerCreator, LayerCreatorContext}

import scala.collection.mutable

/** Joern's data dependence layer, on which its `reachableBy` runs. It follows the rules of Joern's own pass,
  * which compares every use with every definition and so takes minutes over one long method.
  */
final class DataFlow extends LayerCreator:
  val overlayName: String = OssDataFlow.overlayName
  val description: String = OssDataFlow.description

  private val MaxNodes = 50_000
  private val MaxEdges = 500_000

  /** The full names of the methods that were too large, and have no such edges. */
  var skipped: Seq[String] = Nil

  def create(context: LayerCreatorContext): Unit =
    given semantics: Semantics = DefaultSemantics()
    semantics.initialize(context.cpg)
    val methods = context.cpg.method.toSeq
    val parts   = inParallel(methods, _ => ())(method => unlessItFails(method.fullName)(edgesOf(method)).flatten)
    change(context.cpg)(diff => parts.flatten.foreach(diff.absorb))
    skipped = methods.zip(parts).collect { case (method, None) => method.fullName }.sorted

  private def edgesOf(method: Method)(using Semantics): Option[DiffGraphBuilder] =
    val fitsInMemory = method._containsOut.size <= MaxNodes
    val candidates   = Option.when(fitsInMemory)(Dependences(method).all.take(MaxEdges + 1).toSeq)
    candidates.filter(_.size <= MaxEdges).map: edges =>
      val diff = Cpg.newDiffGraphBuilder
      for Dependence(from, to, label) <- edges.distinct if mayFlow(from, to) do
        diff.addEdge(from, to, EdgeTypes.REACHING_DEF, label)
      diff

  private def mayFlow(from: CfgNode, to: CfgNode)(using Semantics): Boolean =
    !from.isInstanceOf[Unknown] && !to.isInstanceOf[Unknown] && EdgeValidator.isValidEdge(to, from)

private final case class Dependence(from: CfgNode, to: CfgNode, label: String = "")

/** Every edge that a method may have, before the semantics of its calls rule some out. */
private final class Dependences(method: Method):
  private val definitions = Definitions(method)
  private val firstUses   = mutable.Map.empty[Declaration, Seq[Identifier]]

  def all: Iterator[Dependence] =
    definitions.reachable.iterator.flatMap(into) ++ intoClosures ++ definitions.lone.map(named(_, method.methodReturn))

  private def named(from: CfgNode, to: CfgNode): Dependence = from match
    case parameter: MethodParameterIn => Dependence(from, to, parameter.name)
    case _                            => Dependence(from, to, from.code)

  private def into(node: CfgNode): Iterator[Dependence] = node match
    case _: Method | _: ControlStructure | _: FieldIdentifier | _: JumpTarget => Iterator.empty
    case exit: MethodReturn => definitions.reaching(exit).map(named(_, exit))
    case output: MethodParameterOut =>
      (output.start.paramIn ++ definitions.usedBy(output, output)).map(named(_, output))
    case call: Call   => intoCall(call, uses(call.argument))
    case exit: Return => intoReturn(exit, uses(exit.astChildren.collectAll[Expression]))
    case _            => Iterator(Dependence(method, node))

  private def uses(operands: Iterator[Expression]) = operands.filterNot(_.isInstanceOf[FieldIdentifier]).toSeq

  private def intoUse(use: Expression, at: CfgNode) = definitions.usedBy(use, at).filter(_ != use).map(named(_, use))

  private def intoCall(call: Call, arguments: Seq[Expression]): Iterator[Dependence] =
    val made = definitions.madeBy(call)
    Option.when(arguments.isEmpty)(Dependence(method, call)).iterator ++ arguments.iterator.flatMap: argument =>
      val affected = made.iterator.filter(_ != argument && !argument.isControlStructure)
      intoUse(argument, call) ++ affected.map(named(argument, _)) ++ throughBlock(argument, call)

  private def intoReturn(exit: Return, values: Seq[Expression]): Iterator[Dependence] =
    val isConstant = values.isEmpty || values.exists(definitions.usedBy(_, exit).isEmpty)
    values.iterator.flatMap(value => intoUse(value, exit) ++ throughBlock(value, exit) ++ Some(named(value, exit))) ++
      Option.when(isConstant)(Dependence(method, exit)) ++ Some(Dependence(exit, method.methodReturn, "<RET>"))

  /** A block that is used as a value has that of its last child. */
  private def throughBlock(value: Expression, user: CfgNode): Seq[Dependence] =
    val sources = Some(value).filter(_.isInstanceOf[Block]).flatMap(_.astChildren.lastOption).toSeq.flatMap:
      case last: Identifier => definitions.usedBy(last, last).filterNot(_.isInstanceOf[MethodParameterIn])
      case last: Call       => Seq(last)
      case _                => Nil
    sources.map(named(_, value)) ++ Option.when(sources.nonEmpty)(Dependence(value, user))

  private def intoClosures: Iterator[Dependence] =
    def toFirstUses(identifier: Identifier) = identifier.refsTo
      .flatMap(variable => firstUses.getOrElseUpdate(variable, firstIdentifierFromCapturedScopes(variable)))
      .map(named(identifier, _))
    val captured =
      for
        parameter <- method.parameter
        use       <- parameter.capturedByMethodRef.referencedMethod.ast.isIdentifier
      yield named(parameter, use)
    method._identifierViaContainsOut.flatMap(toFirstUses) ++ captured
