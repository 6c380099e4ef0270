package lessmore.frontend.python

import io.joern.pysrc2cpg.Py2Cpg
import io.joern.pythonparser.PyParser
import io.joern.x2cpg.ValidationMode
import lessmore.frontend.common.*

import java.nio.file.Files

/** Imports Python source. */
object Main extends Importer:
  protected def parse(request: Request, progress: Progress): Parsed =
    val paths = request.files.filter(_.endsWith(".py"))
    val files = inParallel(paths, progress("parsing", _)): path =>
      unlessItFails(path)(translate(path, Files.readString(request.source.resolve(path))))
    val (cpg, root) = (request.newGraph(), request.source.toString)
    Py2Cpg(Nil, cpg, root, schemaValidationMode = ValidationMode.Disabled, enableFileContent = false).buildCpg()
    change(cpg)(diff => files.flatten.foreach((module, _) => diff.absorb(module.createAst())))
    change(cpg)(diff => files.flatten.foreach((module, _) => module.addDecorators(cpg, diff)))
    val unparsed = paths.zip(files).collect { case (path, file) if file.forall((_, hasErrors) => hasErrors) => path }
    Parsed(cpg, unparsed, stockLayers(cpg))

  private def translate(path: String, written: String): (ModuleGraph, Boolean) =
    val text   = withoutLeadingTabs(written)
    val parser = PyParser()
    val module = ModuleGraph(path, text)
    module.convert(parser.parse(text))
    (module, parser.errors.nonEmpty)

  /** Joern's parser misjudges indentation by several tabs. To Python, a tab reaches the next multiple of eight. */
  private def withoutLeadingTabs(text: String): String =
    def width(indent: String) = indent.foldLeft(0)((at, blank) => if blank == '\t' then at / 8 * 8 + 8 else at + 1)
    "(?m)^ *\t[ \t]*".r.replaceAllIn(text, indent => " " * width(indent.matched))
