package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

/** An element with a name and modifiers of its own. */
private[query] abstract class Declared(index: SourceIndex, kind: String) extends Element(index, kind):
  override private[query] lazy val spelling: Name = Name(Seq(name), qualified(name))

  protected def qualified(member: String): Seq[String] =
    parent.fold(Seq(member))(_.spelling.qualified.map(owner => s"$owner.$member"))

  protected def writtenModifiers: Seq[String] =
    node.astChildren.collectAll[Modifier].map(_.modifierType.toLowerCase).filterNot(Declared.Internal).toSeq

  protected def withAccess(words: Seq[String]): Seq[String] =
    if words.exists(Declared.Access) then words else index.dialect.defaultAccessModifier.toSeq ++ words

  /** A member of an anonymous class is not a member of the class around it. */
  override private[query] def scopeClasses: Seq[TypeElement] = parent match
    case Some(owner: TypeElement) => Seq(owner)
    case other                    => other.toSeq.flatMap(_.scopeClasses)

private object Declared:
  val Access   = Set("public", "protected", "private")
  val Internal = Set("virtual", "lambda", "module", "constructor")
