package lessmore.raw

import dotty.tools.dotc.core.Contexts.{Context, ctx}
import dotty.tools.dotc.core.SymDenotations.SymDenotation
import dotty.tools.dotc.core.Symbols.defn
import dotty.tools.dotc.parsing.Parsers.Parser
import dotty.tools.dotc.reporting.{HideNonSensicalMessages, StoreReporter, UniqueMessagePositions}
import dotty.tools.dotc.typer.ImportInfo.withRootImports
import dotty.tools.dotc.util.SourceFile
import dotty.tools.dotc.{Compiler, Run}
import dotty.tools.io.VirtualDirectory

/** The bytes of each class that a query compiled to, by name. `main` is the query's own. */
private final class Compiled(val main: String, val classes: Map[String, Array[Byte]])

/** One run of the compiler, which takes many queries as if they were independent files of one program.
  *
  * Most of the work on a query is the search among Joern's implicit conversions, whose results last for one run.
  */
private final class SharedRun(compiler: Compiler, settings: Context):
  import SharedRun.*

  private val output   = VirtualDirectory("classes")
  private val reporter = new StoreReporter(null) with UniqueMessagePositions with HideNonSensicalMessages
  private val start    = settings.fresh.setReporter(reporter).setSetting(settings.settings.outputDir, output)
  private var queries  = 0

  compiler.reset()(using start)
  private val run = new Run(compiler, start):
    override def rootContext(using Context): Context =
      val root    = super.rootContext.withRootImports
      val imports = Parser(SourceFile.virtual("imports", ScriptSource.Imports))(using root).blockStatSeq()
      root.typer.index(imports)(using root)

  def hasRoom: Boolean = !reporter.hasErrors && queries < QueriesOfOneRun

  def compile(source: ScriptSource): Compiled =
    given Context = run.runContext
    queries += 1
    val main  = s"Query$queries"
    val block = source.parse()
    stopAtErrors(source)
    output.clear()
    ctx.base.setPhasePlan(compiler.phases) // a phase can be used only once
    try
      run.compileFromStrings(List(source.asClass(main, block)))
      stopAtErrors(source)
    finally forgetQueries()
    val files = output.iterator.filter(_.name.endsWith(".class"))
    Compiled(main, files.map(file => file.name.stripSuffix(".class") -> file.toByteArray).toMap)

  /** Left in their package, a query's classes would be visible to the next, and stale in the next run. */
  private def forgetQueries()(using Context): Unit =
    val scope = defn.EmptyPackageClass.info.decls.openForMutations
    // An inner class enters the package in a late phase, under the name that it has by then.
    for symbol <- scope.iterator.toList; case form: SymDenotation <- symbol.lastKnownDenotation.history do
      scope.unlink(symbol, form.name)

  private def stopAtErrors(source: ScriptSource)(using Context): Unit =
    val errors = reporter.allErrors.reverse
    if errors.exists(_.message.contains(InliningLimit)) then
      throw Refused("a call to an inline method, which runs at compile time")
    if errors.nonEmpty then throw DoesNotCompile(errors.take(ErrorsShown).map(source.describe).mkString("\n"))

private object SharedRun:
  /** Set to nothing. Without inlining there are no macros either: each is reached through an inline method. */
  val InliningLimit = "-Xmax-inlines"

  /** A run keeps the trees of its queries. */
  private val QueriesOfOneRun = 100
  private val ErrorsShown     = 3
