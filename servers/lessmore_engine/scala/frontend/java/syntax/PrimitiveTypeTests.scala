package lessmore.frontend.java.syntax

import com.github.javaparser.ast.CompilationUnit
import com.github.javaparser.ast.`type`.ClassOrInterfaceType

import scala.util.matching.Regex

/** JavaParser rejects `x instanceof int`, with or without a variable, so the keyword is parsed as a class name. */
object PrimitiveTypeTests:
  val Keywords: Set[String] = Set("boolean", "byte", "char", "short", "int", "long", "float", "double")

  private val TextBlock = "\"\"\"(?s:\\\\.|[^\"\\\\]++|\"(?!\"\"))*+\"\"\""
  private val Literal   = raw"""$TextBlock|"(?:\\.|[^"\\]++)*+"|'(?:\\.|[^'\\])*+'"""
  private val Comment   = """//.*|/\*(?s:.*?)\*/"""
  private val Prefix    = raw"""\binstanceof(?:\s|$Comment|\bfinal\b|@[\w.]++)++"""

  /** Literals and comments match too, so that their content is skipped. */
  private val TypeTest = raw"""$Literal|$Comment|($Prefix)(${Keywords.mkString("|")})\b(?!\s*\[)""".r

  private val KeywordsByPlaceholder = Keywords.map(keyword => createPlaceholder(keyword) -> keyword).toMap

  /** Replaces the keyword of each such test in `sourceText` with an identifier. No position changes. */
  def insertPlaceholders(sourceText: String): String =
    def rewrite(token: Regex.Match) =
      Option(token.group(2)).fold(token.matched)(keyword => token.group(1) + createPlaceholder(keyword))
    TypeTest.replaceAllIn(sourceText, token => Regex.quoteReplacement(rewrite(token)))

  /** Gives each placeholder its keyword as its name. `Project.resolve` maps such a name to the primitive type. */
  def restoreKeywords(unit: CompilationUnit): Unit =
    for
      case namedType: ClassOrInterfaceType <- unit.subtree()
      keyword <- KeywordsByPlaceholder.get(namedType.getNameAsString)
    do namedType.getName.setIdentifier(keyword)

  private def createPlaceholder(keyword: String): String = "$" + keyword.tail
