package lessmore.frontend.common

import io.joern.x2cpg.X2Cpg
import io.shiftleft.codepropertygraph.cpgloading.CpgLoader
import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.semanticcpg.layers.{LayerCreator, LayerCreatorContext}
import lessmore.shared.Wire

import java.nio.file.{Files, Path}
import scala.jdk.CollectionConverters.*
import scala.util.Using

/** What to import, and where the graph goes. */
final case class Request(source: Path, output: Path):
  def newGraph(): Cpg = X2Cpg.newEmptyCpg(Some(output.toString))

  /** Every file beneath the source directory, by its relative path with forward slashes. */
  def files: Seq[String] = Using.resource(Files.walk(source)): paths =>
    val found = paths.iterator.asScala.filter(Files.isRegularFile(_))
    found.map(source.relativize(_).asScala.mkString("/")).toVector.sorted

/** A graph of syntax trees, the files that are not wholly in it, and the layers that structured queries read. */
final case class Parsed(cpg: Cpg, unparsed: Seq[String], layers: Seq[LayerCreator])

/** Announces the current stage and the fraction of the parsing that is done. */
type Progress = (String, Double) => Unit

/** An import process. Each line of its input is a request, answered by lines of progress and then one result. */
trait Importer:
  protected def parse(request: Request, progress: Progress): Parsed

  protected def controlFlow: LayerCreator = ControlFlowLayer()

  private val wire = Wire()

  /** With a source and an output as arguments, it does each job once: the trial run for a class archive. */
  def main(args: Array[String]): Unit =
    if args.isEmpty then while true do serve(ujson.read(wire.requests.take()))
    else
      serve(ujson.Obj("do" -> "import", "source" -> args(0), "output" -> args(1)))
      serve(ujson.Obj("do" -> "overlay", "source" -> args(1), "output" -> s"${args(1)}.overlaid"))
      sys.exit()

  private def serve(fields: ujson.Value): Unit =
    val request = Request(Path.of(fields("source").str), Path.of(fields("output").str))
    wire.send(if fields("do").str == "import" then importSource(request) else addOverlays(request))

  private def importSource(request: Request): ujson.Value =
    progress("parsing", 0)
    val Parsed(cpg, unparsed, layers) = parse(request, (stage, done) => progress(stage, 0.8 * done))
    progress("linking", 0.8)
    layers.foreach(_.run(LayerCreatorContext(cpg)))
    progress("saving", 0.95)
    cpg.close()
    ujson.Obj("unparsed" -> unparsed.sorted)

  /** Completes a copy of a graph with the layers that only raw CPGQL reads. One that it has already is passed over. */
  private def addOverlays(request: Request): ujson.Value =
    progress("control flow", 0)
    val cpg = CpgLoader.load(request.source, request.output)
    controlFlow.run(LayerCreatorContext(cpg))
    progress("data dependence", 0.4)
    val dataFlow = DataFlow()
    dataFlow.run(LayerCreatorContext(cpg))
    progress("saving", 0.9)
    cpg.close()
    ujson.Obj("skipped" -> dataFlow.skipped)

  private def progress(stage: String, fraction: Double): Unit =
    wire.send(ujson.Obj("stage" -> stage, "fraction" -> fraction))
