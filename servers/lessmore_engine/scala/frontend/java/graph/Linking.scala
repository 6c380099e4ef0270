package lessmore.frontend.java.graph

import com.github.javaparser.ast.Node
import io.joern.x2cpg.layers.CallGraph
import io.shiftleft.codepropertygraph.generated.nodes.{NewCall, NewNode, NewTag}
import io.shiftleft.codepropertygraph.generated.{Cpg, DiffGraphBuilder, EdgeTypes}
import io.shiftleft.semanticcpg.language.*
import io.shiftleft.semanticcpg.layers.LayerCreatorContext
import lessmore.frontend.common.change
import lessmore.frontend.java.syntax.nodeMap
import lessmore.frontend.java.types.*

import scala.collection.mutable

/** What one file's nodes declare and refer to, kept until every file is in the graph. */
private final class References:
  val declarations = mutable.Buffer.empty[(Node, NewNode)]
  val calls        = mutable.Buffer.empty[(NewNode, Target)]
  val fields       = mutable.Buffer.empty[(NewNode, FieldInfo)]
  val lambdas      = mutable.Buffer.empty[(NewNode, NewNode)]

/** Takes the place of Joern's call graph layer, which links only calls whose signatures match to the letter. */
private final class Linking(project: Project, files: Seq[References]) extends CallGraph:
  private val dispatch = Dispatch(project)
  private val declared = nodeMap[NewNode].addAll(files.flatMap(_.declarations))

  /** Joern's own pass, which comes later, finds no inherited field and passes over what is linked here. */
  def linkFields(cpg: Cpg): Unit = change(cpg): diff =>
    for (access, field) <- files.flatMap(_.fields); member <- field.node.flatMap(declared.get) do
      link(diff, access, member, EdgeTypes.REF)

  override def create(context: LayerCreatorContext): Unit = change(context.cpg): diff =>
    val guessed  = NewTag().name("guessed")
    val complete = mutable.Set.empty[Any]
    for (reference, lambda) <- files.flatMap(_.lambdas) do link(diff, reference, lambda, EdgeTypes.REF)
    for (call, target)      <- files.flatMap(_.calls); stored <- call.storedRef do
      val methods = dispatch.methodsFor(target).flatMap(_.node).flatMap(declared.get)
      methods.foreach(link(diff, call, _, if call.isInstanceOf[NewCall] then EdgeTypes.CALL else EdgeTypes.REF))
      if methods.nonEmpty && dispatch.isGuess(target) then diff.addEdge(stored, guessed, EdgeTypes.TAGGED_BY)
      if target.candidates.nonEmpty && target.candidates.forall(_.method.node.nonEmpty) then complete += stored
    val byName = context.cpg.method.toSeq.groupBy(_.fullName)
    for call <- context.cpg.call if !complete(call); method <- byName.get(call.methodFullName).map(_.head) do
      diff.addEdge(call, method, EdgeTypes.CALL)

  /** Some nodes were made for a look at their code, and never stored. */
  private def link(diff: DiffGraphBuilder, from: NewNode, to: NewNode, label: String): Unit =
    for source <- from.storedRef; destination <- to.storedRef do diff.addEdge(source, destination, label)
