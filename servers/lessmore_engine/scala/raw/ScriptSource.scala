package lessmore.raw

import dotty.tools.dotc.ast.untpd
import dotty.tools.dotc.core.Contexts.Context
import dotty.tools.dotc.core.Flags
import dotty.tools.dotc.parsing.{Parsers, Tokens}
import dotty.tools.dotc.reporting.Diagnostic
import dotty.tools.dotc.util.SourceFile

/** A query's text, and the Scala class that is made of it. In both forms the text starts on the second line. */
private final class ScriptSource(text: String):
  import ScriptSource.*

  /** Parses the text as one block by itself, so that a stray brace cannot end the class around it. */
  def parse()(using Context): untpd.Tree =
    val parser = Parsers.Parser(SourceFile.virtual("query", s"{\n$text\n}"))
    val block  = parser.blockExpr()
    parser.accept(Tokens.EOF)
    block

  def asClass(name: String, block: untpd.Tree)(using Context): String =
    refuseCompileTimeCode(block)
    s"final class $name(graphOfQuery: GraphContext) extends lessmore.raw.Script(graphOfQuery) { def body(): Any = " +
      s"{\n$text\n${lastDefinedValue(block)}} }"

  /** The line of the query and the column, then that line around the mistake. */
  def describe(error: Diagnostic): String =
    val message = shortened(error.message)
    val lines   = text.linesIterator.toIndexedSeq
    if !error.pos.exists || error.pos.line < 1 then message
    else if error.pos.line > lines.size then s"at the end: $message"
    else
      val column  = error.pos.column
      val excerpt = lines(error.pos.line - 1).slice(column - ExcerptReach, column + ExcerptReach).strip
      s"line ${error.pos.line}, column ${column + 1}: $message\n    $excerpt"

private object ScriptSource:
  val Imports = """
    import _root_.scala.jdk.CollectionConverters.*
    import _root_.io.shiftleft.codepropertygraph.generated.{help as _, *}
    import _root_.io.shiftleft.codepropertygraph.generated.nodes.*
    import _root_.io.joern.dataflowengineoss.queryengine.{EngineConfig, EngineContext}
    import _root_.io.joern.dataflowengineoss.language.*
    import _root_.io.shiftleft.semanticcpg.language.*
    import _root_.lessmore.dataflow.{Flow, flowsFrom}
    import _root_.lessmore.query.*
  """

  private val ExcerptReach     = 60
  private val LongestMessage   = 400
  private val CompileTimeNames = Set("compiletime", "quoted", "experimental")

  /** The shell shows a `val` that ends the input, so a query answers with it. */
  private def lastDefinedValue(block: untpd.Tree): String = block match
    case untpd.Block(_ :+ (last: untpd.ValDef), untpd.EmptyTree) => s"`${last.name}`"
    case _                                                       => ""

  /** Such code would run inside the compiler, before there is a class to check. */
  private def refuseCompileTimeCode(block: untpd.Tree)(using Context): Unit =
    def refuse(what: Any) = throw Refused(s"$what, which runs at compile time")
    val traverser = new untpd.UntypedTreeTraverser:
      def traverse(tree: untpd.Tree)(using Context): Unit = tree match
        case _: untpd.Quote | _: untpd.Splice | _: untpd.MacroTree         => refuse("a macro")
        case member: untpd.MemberDef if member.mods.is(Flags.Inline)       => refuse(s"inline ${member.name}")
        case named: untpd.RefTree if CompileTimeNames(named.name.toString) => refuse(named.name)
        case untpd.Import(from, selectors) => (from :: selectors.map(_.imported)).foreach(traverse)
        case _                             => traverseChildren(tree)
    traverser.traverse(block)

  /** Drops the list of every extension method that the compiler tried, and package names. */
  private def shortened(message: String): String =
    message
      .split("(?s)\\.?\\s*(An extension method was tried|Extension methods were tried|One of the following imports)")(0)
      .replaceAll("io\\.shiftleft\\.[a-z.]+\\.(?=[A-Z])", "")
      .replaceAll("\\s+", " ")
      .take(LongestMessage)
      .strip
