package lessmore.frontend.c

import io.joern.c2cpg.Config
import io.joern.c2cpg.parser.FileDefaults
import io.joern.c2cpg.passes.{FullNameUniquenessPass, FunctionDeclNodePass, TypeDeclNodePass}
import io.joern.x2cpg.passes.frontend.{MetaDataPass, TypeNodePass}
import io.shiftleft.codepropertygraph.generated.Languages
import lessmore.frontend.common.*

/** Imports C and C++ source. Joern's own driver would skip directories named `test` or `tests`. */
object Main extends Importer:
  protected def parse(request: Request, progress: Progress): Parsed =
    val config = Config().withInputPath(request.source.toString)
    val cpg    = request.newGraph()
    val units  = TranslationUnits(config)
    MetaDataPass(cpg, Languages.NEWC, config.inputPath).createAndApply()

    // Whether a `.h` file is C or C++ is known once the files that include it are parsed.
    val (headers, others) = request.files.partition(FileDefaults.hasCHeaderFileExtension)
    val unparsed = Seq(others, headers).zipWithIndex.flatMap: (paths, round) =>
      val results = inParallel(paths, done => progress("parsing", (round + done) / 2)): path =>
        unlessItFails(path)(units.translate(path))
      change(cpg)(diff => results.flatten.flatMap(_.parts).foreach(diff.absorb))
      paths.zip(results).collect { case (path, result) if result.forall(_.hasErrors) => path }

    qualifyBaseClasses(cpg)
    TypeNodePass.withRegisteredTypes(units.global.typesSeen(), cpg).createAndApply()
    TypeDeclNodePass(cpg, config).createAndApply()
    FunctionDeclNodePass(cpg, units.global.unhandledMethodDeclarations(), config).createAndApply()
    FullNameUniquenessPass(cpg).createAndApply()
    Parsed(cpg, unparsed, stockLayers(cpg))
