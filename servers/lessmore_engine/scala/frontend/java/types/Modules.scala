package lessmore.frontend.java.types

import com.github.javaparser.ast.modules.{ModuleDeclaration, ModuleExportsDirective, ModuleRequiresDirective}
import lessmore.frontend.java.syntax.*

import java.lang.module.{ModuleDescriptor, ModuleFinder}
import scala.collection.mutable
import scala.jdk.CollectionConverters.*
import scala.jdk.OptionConverters.*

/** The modules that `import module` can name: the JDK's, and those that the project's `declarations` describe. */
private final class Modules(declarations: Seq[ModuleDeclaration]):
  private final case class Exports(packageNames: Seq[String], transitiveModuleNames: Seq[String])

  /** The packages that a module exports, and those of the modules that it requires transitively. */
  def getImportedPackages(moduleName: String): Seq[String] =
    val visited = mutable.Set.empty[String]
    def collectPackages(name: String): Seq[String] =
      findExports(name).filter(_ => visited.add(name)).toSeq.flatMap: exports =>
        exports.packageNames ++ exports.transitiveModuleNames.flatMap(collectPackages)
    collectPackages(moduleName)

  private def findExports(moduleName: String): Option[Exports] =
    declarations.find(_.getNameAsString == moduleName).map(readDeclaration).orElse:
      ModuleFinder.ofSystem.find(moduleName).toScala.map(module => readDescriptor(module.descriptor))

  /** Qualified exports count too, since a file of the project may be in a module that they name. */
  private def readDeclaration(module: ModuleDeclaration): Exports =
    val directives = module.getDirectives.all
    Exports(
      directives.collect { case exported: ModuleExportsDirective => exported.getNameAsString },
      directives.collect { case required: ModuleRequiresDirective if required.isTransitive => required.getNameAsString }
    )

  private def readDescriptor(module: ModuleDescriptor): Exports =
    val transitive = module.requires.asScala.filter(_.modifiers.contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE))
    Exports(
      module.exports.asScala.filterNot(_.isQualified).map(_.source).toSeq.sorted,
      transitive.map(_.name).toSeq.sorted
    )
