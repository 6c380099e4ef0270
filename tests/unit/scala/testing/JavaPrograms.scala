package lessmore.testing

import io.joern.x2cpg.passes.frontend.MetaDataPass
import io.shiftleft.codepropertygraph.generated.{Cpg, Languages}
import io.shiftleft.semanticcpg.layers.LayerCreatorContext
import lessmore.frontend.java.graph.JavaGraph
import lessmore.frontend.java.syntax.Parser
import lessmore.semantics.ProgramSemantics

import java.nio.file.{Files, Path}
import scala.jdk.StreamConverters.*
import scala.util.Using

/** Imports `sourceText` as the file `Test.java`, in memory. `joernName` is the language in the graph's metadata. */
def importJava(sourceText: String, joernName: String = Languages.JAVASRC): Cpg =
  importJavaFiles(Seq("Test.java" -> sourceText), joernName)

/** Imports one of the projects that test_scala_suites.py writes to the working directory. */
def importJavaProject(name: String): Cpg =
  val paths = Using.resource(Files.walk(Path.of(name)))(_.toScala(Seq)).map(_.toString).filter(_.endsWith(".java"))
  importJavaFiles(paths.sorted.map(path => path -> Files.readString(Path.of(path))), Languages.JAVASRC)

private def importJavaFiles(sourceTexts: Seq[(String, String)], joernName: String): Cpg =
  val files = sourceTexts.map: (name, sourceText) =>
    val file = Parser.file(name, sourceText).filterNot(_.hasErrors)
    require(file.nonEmpty, s"Syntax error in: $sourceText")
    file.get
  val cpg = Cpg.empty
  MetaDataPass(cpg, joernName, ".").createAndApply()
  val graph = JavaGraph(cpg, files, _ => ())
  require(graph.failed.isEmpty, s"Translation failed for: ${graph.failed}")
  graph.layers.foreach(_.run(LayerCreatorContext(cpg)))
  cpg

def analyzeJava(sourceText: String): ProgramSemantics = ProgramSemantics(importJava(sourceText))
