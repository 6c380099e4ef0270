package lessmore.frontend.java

import io.joern.x2cpg.passes.frontend.MetaDataPass
import io.shiftleft.codepropertygraph.generated.Languages
import io.shiftleft.semanticcpg.layers.LayerCreator
import lessmore.frontend.common.*
import lessmore.frontend.java.graph.{Descriptors, JavaGraph, LabelledCfgBuilder}
import lessmore.frontend.java.syntax.Parser

import java.nio.file.Files

/** Imports Java source. Pages are staged as Java and XML descriptors as JSON, each under its original name. */
object Main extends Importer:
  override protected def controlFlow: LayerCreator = ControlFlowLayer(LabelledCfgBuilder(_, _))

  protected def parse(request: Request, progress: Progress): Parsed =
    val (descriptorPaths, paths) = request.files.partition(_.endsWith(".xml"))
    val documents = descriptorPaths.map(path => path -> ujson.read(Files.readString(request.source.resolve(path))))
    val (malformed, wellFormed) = documents.partition(_._2.isNull)
    val files = inParallel(paths, done => progress("parsing", 0.3 * done)): path =>
      unlessItFails(path)(Parser.file(path, Files.readString(request.source.resolve(path)))).flatten
    val cpg = request.newGraph()
    MetaDataPass(cpg, Languages.JAVASRC, request.source.toString).createAndApply()
    val graph = JavaGraph(
      cpg,
      files.flatten,
      done => progress("resolving names", 0.3 + 0.6 * done),
      Descriptors(wellFormed.map(_._2))
    )
    val whole = files.flatten.filterNot(_.hasErrors).map(_.path).toSet -- graph.failed
    Parsed(cpg, paths.filterNot(whole) ++ malformed.map(_._1), graph.layers)
