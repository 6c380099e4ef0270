package lessmore.semantics.dialects

/** For a graph from any other Joern frontend. Kotlin's has the JVM's type names; Ruby's and Swift's have `self`. */
object GenericDialect extends JvmLibrary:
  /** The language whose library models apply. */
  val modelsName = "java"

  override val receiverParameter: Option[String] = Some("self")
