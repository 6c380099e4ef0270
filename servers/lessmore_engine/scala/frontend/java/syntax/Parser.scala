package lessmore.frontend.java.syntax

import com.github.javaparser.ParserConfiguration.LanguageLevel
import com.github.javaparser.ast.`type`.ArrayType
import com.github.javaparser.ast.body.BodyDeclaration
import com.github.javaparser.ast.expr.{Expression, Name, SimpleName}
import com.github.javaparser.ast.stmt.Statement
import com.github.javaparser.ast.{CompilationUnit, Node}
import com.github.javaparser.printer.DefaultPrettyPrinter
import com.github.javaparser.{JavaParser, ParserConfiguration, Position}

import scala.jdk.OptionConverters.*

/** A file's tree, with its implicit members written out. After a syntax error it holds what could be recovered. */
final class SourceFile(val path: String, val tree: CompilationUnit, val hasErrors: Boolean):
  val packageName: String = tree.getPackageDeclaration.toScala.fold("")(_.getNameAsString)

object Parser:
  private val configuration = ParserConfiguration().setLanguageLevel(LanguageLevel.BLEEDING_EDGE)
  configuration.getProcessors.clear() // comments are not needed, and validating takes longer than parsing

  private final case class Attempt(unit: Option[CompilationUnit], hasErrors: Boolean)

  def file(path: String, text: String): Option[SourceFile] =
    val asWritten = tree(text, text)
    val rewritten = Option.when(asWritten.hasErrors)(PrimitiveTypeTests.insertPlaceholders(text)).filter(_ != text)
    val result    = rewritten.fold(asWritten)(tree(_, text))
    result.unit.map: unit =>
      if rewritten.nonEmpty then PrimitiveTypeTests.restoreKeywords(unit)
      unit.subtree().foreach(forgetTokens)
      if !path.endsWith(".java") then PageDeclarations.hoistMembers(unit)
      CompactClasses.addPositions(unit)
      ImplicitMembers.addTo(unit, usesLombok = text.contains("lombok"))
      CompactClasses.rename(unit, path)
      SourceFile(path, unit, result.hasErrors)

  def member(text: String): BodyDeclaration[?] = JavaParser(configuration).parseBodyDeclaration(text).getResult.get

  def statement(text: String): Statement = JavaParser(configuration).parseStatement(text).getResult.get

  def expression(text: String): Expression = JavaParser(configuration).parseExpression[Expression](text).getResult.get

  private def tree(parsedText: String, sourceText: String): Attempt =
    val result = JavaParser(configuration).parse(parsedText)
    val unit   = result.getResult.toScala.filter(_.getParsed == Node.Parsedness.PARSED)
    Attempt(unit.map(_.printer(SourcePrinter(sourceText))), !result.isSuccessful)

  /** Tokens would take most of the memory, and only their positions are needed. */
  private def forgetTokens(node: Node): Unit =
    val range = node.getRange.orElse(null)
    node.setTokenRange(null).setRange(range)

/** Makes `toString`, from which Joern takes a node's code, give the text as it was written. */
private final class SourcePrinter(text: String) extends DefaultPrettyPrinter:
  private val lineStarts = text.linesWithSeparators.scanLeft(0)(_ + _.length).toArray

  private def offset(position: Position): Int = lineStarts(position.line - 1) + position.column - 1

  override def print(node: Node): String = node match
    case name: SimpleName                               => name.asString
    case name: Name                                     => name.asString
    case array: ArrayType                               => s"${print(array.getComponentType)}[]"
    case _ if node.isGenerated || node.getRange.isEmpty => super.print(node)
    case _ => text.slice(offset(node.getBegin.get), offset(node.getEnd.get) + 1)
