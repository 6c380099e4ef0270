package lessmore.semantics

import lessmore.semantics.dialects.GenericDialect

import java.nio.file.Path

/** The dialect of a graph, and the name of its file in `models/`. */
final case class Language(dialect: Dialect, modelsName: String)

object Language:
  /** Looks up the language in a graph's metadata in `languages.json`, the table that the engine's Python also uses. */
  def detect(joernName: String): Language =
    val language = readDataFile("languages.json").obj.collectFirst:
      case (name, entry) if entry("joern_names").arr.exists(_.str == joernName) =>
        Language(loadDialect(entry("dialect").str), name)
    language.getOrElse(Language(GenericDialect, GenericDialect.modelsName))

  private def loadDialect(name: String): Dialect =
    val className = s"lessmore.semantics.dialects.${name.capitalize}Dialect$$"
    Class.forName(className).getField("MODULE$").get(null).asInstanceOf[Dialect]

/** Parses a JSON file of the directory in the system property `lessmore.data`. */
def readDataFile(relativePath: String): ujson.Value = ujson.read(Path.of(sys.props("lessmore.data"), relativePath))
