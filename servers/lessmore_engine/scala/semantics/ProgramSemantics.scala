package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.semanticcpg.language.*

/** The analyses of one graph that the source index and the flow analysis share. Each caches its results. */
final class ProgramSemantics(val cpg: Cpg):
  val language: Language         = Language.detect(cpg.metaData.language.mkString)
  val dialect: Dialect           = language.dialect
  val hierarchy: TypeHierarchy   = TypeHierarchy(cpg, dialect)
  val constants: ConstantFolder  = ConstantFolder(hierarchy, dialect)
  val scopes: Scopes             = Scopes(cpg, dialect)
  lazy val models: LibraryModels = LibraryModels(readDataFile(s"models/${language.modelsName}.json"))
  lazy val calls: CallGraph      = CallGraph(cpg, dialect, hierarchy, models)
