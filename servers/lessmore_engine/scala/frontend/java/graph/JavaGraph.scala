package lessmore.frontend.java.graph

import io.joern.javasrc2cpg.passes.OuterClassRefPass
import io.joern.x2cpg.layers.{Base, TypeRelations}
import io.joern.x2cpg.passes.base.TypeDeclStubCreator
import io.joern.x2cpg.passes.frontend.TypeNodePass
import io.shiftleft.codepropertygraph.generated.{Cpg, Properties}
import io.shiftleft.semanticcpg.language.*
import io.shiftleft.semanticcpg.layers.LayerCreator
import lessmore.frontend.common.{change, inParallel, unlessItFails}
import lessmore.frontend.java.syntax.SourceFile
import lessmore.frontend.java.types.{Jdk, Project}

/** The syntax trees of a project's files in the graph, and the layers that go on top of them. */
final class JavaGraph(
    cpg: Cpg,
    files: Seq[SourceFile],
    done: Double => Unit,
    descriptors: Descriptors = Descriptors(Nil)
):
  private val project    = Project(files)
  private val translated = inParallel(files, done)(translate)

  /** The files whose translation failed. Nothing of them is in the graph. */
  val failed: Seq[String] = files.zip(translated).collect { case (file, None) => file.path }

  private val linking = Linking(project, translated.flatten.map(_._2))

  val layers: Seq[LayerCreator] = Seq(Base(), TypeRelations(), linking)

  change(cpg)(diff => translated.flatten.foreach((part, _) => diff.absorb(part)))
  linking.linkFields(cpg)
  OuterClassRefPass(cpg).createAndApply()
  descriptors.tagRoutes(cpg)
  addTypes()

  private def translate(file: SourceFile) = unlessItFails(file.path):
    val graph = FileGraph(file, project, descriptors)
    (graph.createAst(), graph.references)

  /** The JDK's types get their supertypes, so that a `PreparedStatement` is known to be a `Statement`. */
  private def addTypes(): Unit =
    val ofNodes = cpg.all.flatMap(_.propertyOption(Properties.TypeFullName))
    val used    = (ofNodes ++ cpg.typeDecl.inheritsFromTypeFullName).toSet
    val ofJdk   = used.flatMap(Jdk.find).flatMap(_.lineage).map(_.info)
    val missing = ofJdk.filter(info => cpg.typeDecl.fullNameExact(info.fullName).isEmpty).toSeq.sortBy(_.fullName)
    change(cpg): diff =>
      for info <- missing do
        val stub = TypeDeclStubCreator.createTypeDeclStub(TypeNodePass.fullToShortName(info.fullName), info.fullName)
        diff.addNode(stub.inheritsFromTypeFullName(info.parents.map(_.name)))
    TypeNodePass.withRegisteredTypes(used.toList, cpg).createAndApply()
