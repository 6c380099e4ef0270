package lessmore.query

import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.isFieldAccess

private[query] final class Assignment(index: SourceIndex, val node: Call) extends Valued(index, "assignment"):
  val target: Option[Expression] = node.argument.headOption

  override private[query] lazy val spelling: Name = Expressions.variableName(index, target.getOrElse(node))

  override def name: String       = spelling.simple.head
  override def types: Seq[String] = target.flatMap(Expressions.typeOf).toSeq
  override def isWritten: Boolean = super.isWritten && !isTemporary(name)

  override def modifiers: Seq[String] =
    flags("field" -> target.exists(writesField), "initialiser" -> declaration.exists(initialises))

  private def writesField(written: Expression): Boolean = written match
    case element: Call if element.name == Operators.indexAccess => element.argument.headOption.exists(writesField)
    case _                                                      => isFieldAccess(written)

  private def declaration: Option[Element] = target match
    case Some(variable: Identifier) => variable.refsTo.collectAll[Local].map(index.at).nextOption()
    case _ =>
      val owner = methods.take(1).flatMap(_.parent)
      owner.flatMap(_.node.astChildren.isMember.nameExact(name)).headOption.map(index.at)

  /** A declaration's own assignment is on the line of its name, and does not start after it. */
  def initialises(declared: Element): Boolean =
    name == declared.name && line == declared.line && node.name == Operators.assignment &&
      (position <= declared.position || code.matches(s"(?s).*\\S\\s+\\Q$name\\E\\s*=.*"))

  override private[query] def operands: Seq[(String, AstNode)] = numbered(node.argument.drop(1))

private[query] final class Reference(index: SourceIndex, val node: Expression) extends Valued(index, "reference"):
  override private[query] lazy val spelling: Name = Expressions.variableName(index, node)

  override def name: String           = spelling.simple.head
  override def modifiers: Seq[String] = flags("field" -> node.isCall)

  /** The graph spells out the class or outer instance that the source leaves implied. */
  override def code: String =
    val isImplied = node.astChildren.exists(base => base.isInstanceOf[TypeRef] || base.code.endsWith(".outerClass"))
    if isImplied then name else super.code

  override def isWritten: Boolean =
    val overwritten = node.inCall.exists: call =>
      call.name == Operators.assignment && node.argumentIndex == 1 || call.name == "<init>" && node.argumentIndex == 0
    super.isWritten && !overwritten && !isTemporary(name) && !Reference.Keywords(name) && !namesTypeOrPackage(node)

  private def namesTypeOrPackage(expression: Expression): Boolean = expression match
    case _ if !index.dialect.hasTypeNameIdentifiers => false
    case variable: Identifier => variable.refsTo.isEmpty && variable.inCall.exists(qualifies(variable, _))
    case access: Call =>
      val member = access.argument.collectAll[FieldIdentifier].canonicalName.mkString
      access.inCall.exists(qualifies(access, _)) && access.argument.headOption.exists(namesTypeOrPackage) &&
      (member.exists(_.isLower) && member.head.isUpper || !access.code.exists(_.isUpper))
    case _ => false

  private def qualifies(qualifier: Expression, call: Call): Boolean =
    qualifier.argumentIndex == (if isFieldAccess(call) then 1 else 0)

private object Reference:
  val Keywords = Set("this", "super", "class", "outerClass")
