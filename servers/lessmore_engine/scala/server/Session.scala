package lessmore.server

import flatgraph.storage.Deserialization
import io.shiftleft.codepropertygraph.generated.{Cpg, GraphSchema}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.solver.QueryTimeoutException
import lessmore.query.GraphContext
import lessmore.raw.{DoesNotCompile, RawQueries, Refused}

import java.nio.file.attribute.FileTime
import java.nio.file.{Files, Path}
import java.util.regex.PatternSyntaxException
import scala.concurrent.duration.*

/** Holds one graph at a time, and answers requests about it. */
private final class Session:
  private final class Loaded(val version: (Path, FileTime)):
    val cpg      = new Cpg(Deserialization.readGraph(version._1, Option(GraphSchema), persistOnClose = false))
    val context  = GraphContext(cpg)
    val listings = Listings(context)
    val warmUp   = WarmUp(context)

  private var loaded: Option[Loaded] = None

  private def cpg     = loaded.get.cpg
  private def context = loaded.get.context

  /** A `value`, or an `error` and its `kind`. */
  def reply(request: ujson.Value): ujson.Value =
    def failure(kind: String, message: String) = ujson.Obj("error" -> message, "kind" -> kind)
    try ujson.Obj("value" -> answer(request))
    catch
      case error: (Refused | TooLarge)                      => failure("refused", error.getMessage)
      case error: (DoesNotCompile | PatternSyntaxException) => failure("invalid", error.getMessage)
      case _: QueryTimeoutException                         => failure("timeout", Session.TimeoutMessage)
      case _: StackOverflowError =>
        failure("invalid", "The query recursed too deeply. Simplify it, or its regular expression.")
      case error: Throwable =>
        val cause = Iterator.iterate(error)(_.getCause).takeWhile(_ != null).take(20).toSeq.last
        (request("do").str, error) match
          case ("list" | "evaluate", _)              => failure("invalid", s"The query threw $cause")
          case ("plan", _: IllegalArgumentException) => failure("invalid", String.valueOf(error.getMessage))
          case _ => failure("engine", s"$cause at ${cause.getStackTrace.take(5).mkString(", ")}")

  def warmUpOnce(): Boolean = loaded.exists(_.warmUp.step())

  private def answer(request: ujson.Value): ujson.Value =
    def offset = request("offset").num.toInt
    def limit  = request("limit").num.toInt
    request("do").str match
      case "load"     => load(Path.of(request("graph").str))
      case "rest"     => rest()
      case "describe" => describe()
      case "plan" =>
        context.flows.withTimeout(request("seconds").num.seconds)(loaded.get.listings.page(
          request("plan"),
          offset,
          limit
        ))
      case "list"     => Results.page(RawQueries.evaluate(context, request("cpgql").str), offset, limit)
      case "evaluate" => Results.whole(RawQueries.evaluate(context, request("cpgql").str))

  private def load(graph: Path): ujson.Value =
    val version = graph -> Files.getLastModifiedTime(graph)
    if !loaded.exists(_.version == version) then
      loaded = None // two graphs might not fit
      loaded = Some(Loaded(version))
    ujson.Null

  private def rest(): ujson.Value =
    loaded.foreach(_.warmUp.end())
    ujson.Null

  private def describe(): ujson.Value =
    val files = cpg.file.name.filterNot(name => name.isEmpty || name.startsWith("<")).distinct.toSeq.sorted
    ujson.Obj("language" -> cpg.metaData.language.mkString, "files" -> files)

private object Session:
  private val TimeoutMessage =
    "The flow search ran out of time. Its partial result is kept, so the " +
      "same call may now succeed. If it does not, give the flow fewer sources."
