package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

private[query] final class Imported(index: SourceIndex, val node: Import) extends Element(index, "import"):
  val name: String = node.importedEntity.getOrElse(node.code) + (if node.isWildcard.contains(true) then ".*" else "")

  override private[query] def spelling: Name = Name(Seq(lastSegment(name)), Seq(name))
  override def modifiers: Seq[String]        = flags("static" -> code.startsWith("import static "))
