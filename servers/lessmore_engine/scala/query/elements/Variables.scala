package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.{isGenerated, isLambda}

private[query] final class Field(index: SourceIndex, val node: Member) extends Declared(index, "field"):
  def name: String                         = node.name
  override def isWritten: Boolean          = !isGenerated(node) && parent.forall(_.isWritten)
  override lazy val types: Seq[String]     = index.types.declared(node.typeFullName, node.code)
  override lazy val modifiers: Seq[String] = withAccess(writtenModifiers)

  override private[query] def operands: Seq[(String, AstNode)] =
    val initialisers = parent.toSeq.flatMap(_.node.astChildren.isMethod.filter(_.name.endsWith("init>")).assignment)
    initialisers.flatMap(index.at(_).as[Assignment]).filter(_.initialises(this)).take(1).flatMap(_.operands)

private[query] final class Parameter(index: SourceIndex, val node: MethodParameterIn)
    extends Declared(index, if isLambda(node.method) then "variable" else "parameter"):
  def name: String                     = node.name
  override lazy val types: Seq[String] = index.types.declared(node.typeFullName, node.code)

  override def modifiers: Seq[String] = flags(
    "varargs" -> node.isVariadic,
    "final" -> code.startsWith("final "),
    "internal" -> index.types.inProject(types.map(_.replace("[]", ""))).nonEmpty,
    "enum" -> index.types.inProject(types).exists(_.modifiers.contains("enum"))
  )

  override def isWritten: Boolean =
    name != "this" && !isGenerated(node) && (isLambda(node.method) || parent.forall(_.isWritten))

  override private[query] def positions: Seq[String] = Seq(node.index.toString)

private[query] final class Variable(index: SourceIndex, val node: Local) extends Declared(index, "variable"):
  def name: String                     = node.name
  override lazy val types: Seq[String] = index.types.declared(node.typeFullName, node.code)
  override def modifiers: Seq[String]  = flags("final" -> code.startsWith("final "))
  override def isWritten: Boolean      = super.isWritten && node.closureBindingId.isEmpty && !isTemporary(name)

  def assignments: Seq[Assignment] =
    node.referencingIdentifiers.filter(_.argumentIndex == 1).astParent.flatMap(index.at(_).as[Assignment]).toSeq

  override private[query] def operands: Seq[(String, AstNode)] =
    assignments.filter(_.initialises(this)).flatMap(_.operands)
