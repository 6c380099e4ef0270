package lessmore.frontend.c

import io.joern.c2cpg.Config
import io.joern.c2cpg.astcreation.{AstCreator, CGlobal}
import io.joern.c2cpg.parser.{CdtParser, CustomFileContentProvider, DefaultDefines, HeaderFileFinder}
import io.shiftleft.codepropertygraph.generated.DiffGraphBuilder
import org.eclipse.cdt.core.dom.ast.{IASTProblem, IASTProblemStatement, IASTTranslationUnit}
import org.eclipse.cdt.core.model.ILanguage
import org.eclipse.cdt.core.parser.{FileContent, NullLogService, ScannerInfo}
import org.eclipse.cdt.internal.core.dom.parser.cpp.semantics.CPPVisitor

import java.nio.file.{Files, Path}
import scala.jdk.CollectionConverters.*

/** One file's share of the graph. A header that both C and C++ include has a part for each. */
private final case class Translated(parts: Seq[DiffGraphBuilder], hasErrors: Boolean)

/** Parses files as Joern does, except that an `#include` cannot reach outside the project. */
private final class TranslationUnits(config: Config):
  private val Options = ILanguage.OPTION_NO_IMAGE_LOCATIONS | ILanguage.OPTION_PARSE_INACTIVE_CODE |
    ILanguage.OPTION_SKIP_TRIVIAL_EXPRESSIONS_IN_AGGREGATE_INITIALIZERS

  private val root    = Path.of(config.inputPath)
  private val headers = HeaderFileFinder(config)

  val global = CGlobal()

  def translate(path: String): Translated =
    val units    = CdtParser.languageMappingForSourceFile(root.resolve(path), global, config).map(parse)
    val problems = units.flatMap(CPPVisitor.getProblems).filter(_.isPartOfTranslationUnitFile)
    require(!problems.exists(includesWhenRetried), "an #include inside a macro's arguments")
    Translated(units.map(AstCreator(path, global, config, _, headers).createAst()), problems.nonEmpty)

  private def parse(file: Path, language: ILanguage): IASTTranslationUnit =
    val content = FileContent.create(file.toString, true, Files.readString(file).toCharArray)
    val scanner = ScannerInfo(DefaultDefines.DEFAULT_CALL_CONVENTIONS.asJava, Array.empty[String])
    language.getASTTranslationUnit(content, scanner, Confined(file), null, Options, NullLogService())

  /** Joern parses a statement again, with its own parser, if a macro made it fail. */
  private def includesWhenRetried(problem: IASTProblem): Boolean = problem.getParent match
    case statement: IASTProblemStatement => raw"#\s*(include|import)".r.unanchored.matches(statement.getRawSignature)
    case _                               => false

  private final class Confined(file: Path) extends CustomFileContentProvider(headers, file.toString, global):
    /** A header that does not exist is looked for by its name, anywhere in the project. */
    override def getInclusionExists(path: String): Boolean =
      Path.of(path).normalize.startsWith(root) && super.getInclusionExists(path)
