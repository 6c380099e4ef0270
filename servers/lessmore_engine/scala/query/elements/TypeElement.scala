package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.{isGenerated, tagValues}

/** A class, interface, enum, record or struct. */
private[query] final class TypeElement(index: SourceIndex, val node: TypeDecl) extends Declared(index, "class"):
  private val words = writtenModifiers

  lazy val name: String =
    if isAnonymous(node) then s"new ${Types.simple(index.types.visible(node.fullName))}"
    else Types.simple(node.name)

  def isNamed: Boolean            = isWritten && !isAnonymous(node)
  override def isWritten: Boolean = !isGenerated(node)
  override def lines: Int         = tagValues(node, "lineEnd").nextOption().fold(super.lines)(_.toInt - line + 1)

  override lazy val modifiers: Seq[String] =
    val isClass = !words.exists(Set("interface", "enum", "record", "annotation"))
    withAccess(words) ++ flags(
      "class" -> isClass,
      "nested" -> parent.exists(_.namedClass.nonEmpty),
      "empty" -> node.astChildren.flatMap(index.visibleAt).forall(_.kind == "annotation")
    )

  override private[query] lazy val spelling: Name =
    if isAnonymous(node) then Name(Seq(name), namedClass.toSeq.flatMap(_.spelling.qualified).map(_ + s".$name"))
    else index.types.name(node.fullName)

  override private[query] def scopeClasses: Seq[TypeElement] = this +: parent.flatMap(_.namedClass).toSeq

  def directSupertypes: Seq[String] = index.types.parents(node.fullName)
  def supertypes: Seq[String]       = index.types.ancestors(node.fullName)
