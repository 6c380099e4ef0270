package lessmore.raw

import dotty.tools.dotc.core.Contexts.Context
import dotty.tools.dotc.core.Phases.Phase
import dotty.tools.dotc.typer.TyperPhase
import dotty.tools.dotc.{Compiler, Driver}

import scala.util.Try

/** The Scala compiler, kept in memory with all that it has read of Joern. */
private final class ResidentCompiler extends Driver:
  override def sourcesRequired = false

  private val options           = Array("-usejavacp", "-color:never", "-nowarn", "-Ximport-suggestion-timeout:0")
  private val settings: Context = setup(options :+ s"${SharedRun.InliningLimit}:0", initCtx.fresh).get._2

  private val compiler = new Compiler:
    override def frontendPhases: List[List[Phase]] = super.frontendPhases.map(_.map {
      case _: TyperPhase => TyperPhase(addRootImports = false) // the run has them, beneath Joern's
      case phase         => phase
    })

  private var run     = Option.empty[SharedRun]
  private var queries = 0

  /** What earlier queries left in a run can make it reject a sound one, so only a new run's failure counts. */
  private def compile(source: ScriptSource): Compiled =
    queries += 1
    run.filter(_.hasRoom).flatMap(used => Try(used.compile(source)).toOption).getOrElse:
      run = Some(SharedRun(compiler, settings))
      run.get.compile(source)

private object ResidentCompiler:
  /** A compiler remembers every name that it has seen, so it is replaced in time. */
  private val QueriesOfOneCompiler = 2000

  private var current = Option.empty[ResidentCompiler]

  def compile(source: ScriptSource): Compiled =
    val compiler = current.filter(_.queries < QueriesOfOneCompiler).getOrElse(new ResidentCompiler)
    current = Some(compiler)
    try compiler.compile(source)
    catch
      case mistake: (Refused | DoesNotCompile) => throw mistake
      case crash: (Exception | AssertionError | StackOverflowError) =>
        current = None
        throw DoesNotCompile(s"The compiler gave up (${crash.getClass.getSimpleName}). Write the query more simply.")
