package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

private[query] final class AnnotationUse(index: SourceIndex, val node: Annotation)
    extends Element(index, "annotation"):
  def name: String                = node.name
  override def isWritten: Boolean = parent.forall(_.isWritten)

  override private[query] lazy val spelling: Name = Name(Seq(name), Seq(node.fullName, name).filter(_ != "ANY"))

  override def arity: Int = node.parameterAssign.size

  override private[query] lazy val operands: Seq[(String, AstNode)] =
    def flattened(value: AstNode): Iterator[AstNode] = value match
      case list: ArrayInitializer => list.astChildren.flatMap(flattened)
      case _: AnnotationParameter => Iterator.empty
      case one                    => Iterator(one)
    (for pair <- node.parameterAssign; key <- pair.parameter.code; value <- pair.astChildren.flatMap(flattened)
    yield key -> value).toSeq
