package lessmore.raw

import lessmore.query.GraphContext

/** The query asks for something beyond reading the graph. */
final class Refused(what: String)
    extends RuntimeException(s"Refused: $what. A raw query may read the graph and compute, and nothing else.")

final class DoesNotCompile(message: String) extends RuntimeException(message)

/** Runs CPGQL text: compile, check every class against the allowlist, load, run. One query at a time. */
object RawQueries:
  private val ScriptsKept = 256

  /** Compiled code by its text, least recently used first. A script's classes unload once it is dropped. */
  private val scripts = java.util.LinkedHashMap[String, Class[?]](ScriptsKept, 0.75f, true)

  def evaluate(context: GraphContext, text: String): Any =
    val script = scripts.computeIfAbsent(text, prepare)
    if scripts.size > ScriptsKept then scripts.remove(scripts.keySet.iterator.next)
    script.getConstructor(classOf[GraphContext]).newInstance(context).asInstanceOf[Script].answer()

  private def prepare(text: String): Class[?] =
    val compiled = ResidentCompiler.compile(ScriptSource(text))
    Guard.check(compiled)
    ScriptLoader(compiled.classes).loadClass(compiled.main)

private final class ScriptLoader(classes: Map[String, Array[Byte]]) extends ClassLoader(classOf[Script].getClassLoader):
  override def findClass(name: String): Class[?] =
    val bytes = classes.getOrElse(name, throw ClassNotFoundException(name))
    defineClass(name, bytes, 0, bytes.length)
