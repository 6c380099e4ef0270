package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{Operators, Properties}
import io.shiftleft.semanticcpg.language.*

/** Reads Joern's syntax trees the same way for every frontend. */
object Syntax:
  val Constructor = "<init>"

  private val steps =
    Set(Operators.preIncrement, Operators.postIncrement, Operators.preDecrement, Operators.postDecrement)
  private val fieldAccesses = Set(Operators.fieldAccess, Operators.indirectFieldAccess)
  private val unknownTypes  = Set("ANY", "<empty>", "void", "<unresolvedNamespace>")

  /** An operator call, as its name and operands. */
  object Operation:
    def unapply(call: Call): Option[(String, List[Expression])] =
      Option.when(call.name.startsWith("<operator"))((call.name, operands(call)))

  object Assignment:
    def unapply(call: Call): Option[(Expression, Expression)] =
      if call.name != Operators.assignment then None
      else PartialFunction.condOpt(operands(call)) { case List(target, value) => (target, value) }

  object FieldAccess:
    def unapply(call: Call): Option[(Expression, String)] =
      if !fieldAccesses(call.name) then None
      else
        PartialFunction.condOpt(operands(call)):
          case List(base, field: FieldIdentifier) => (base, field.canonicalName)

  def children(node: AstNode): List[AstNode] =
    val found = node._astOut.collect { case child: AstNode => child }.toList
    if isOrdered(found) then found else found.sortBy(_.order)

  private def isOrdered(nodes: List[AstNode]): Boolean = nodes match
    case first :: (rest @ second :: _) => first.order <= second.order && isOrdered(rest)
    case _                             => true

  def parent(node: AstNode): Option[AstNode] = node._astIn.collectFirst { case above: AstNode => above }

  def operands(call: Call): List[Expression] = children(call).collect { case operand: Expression => operand }

  /** The nodes beneath `node`, but not those of the methods and classes declared there. */
  def descendants(node: AstNode): Seq[AstNode] =
    val found = Vector.newBuilder[AstNode]
    def visit(next: AstNode): Unit = next._astOut.foreach:
      case _: Method | _: TypeDecl => ()
      case child: AstNode          => found += child; visit(child)
      case _                       => ()
    visit(node)
    found.result()

  @annotation.tailrec
  def enclosingMethod(node: AstNode): Option[Method] = parent(node) match
    case Some(method: Method) => Some(method)
    case Some(other)          => enclosingMethod(other)
    case None                 => None

  /** Whether the operator changes its first operand. */
  def assigns(operator: String): Boolean =
    steps(operator) || operator.startsWith("<operator") && operator.contains(".assignment")

  /** The node's type, or "" when that is unknown. */
  def typeOf(node: AstNode): String =
    val name = node match
      case call: Call             => call.typeFullName
      case identifier: Identifier => identifier.typeFullName
      case other                  => other.propertyOption(Properties.TypeFullName).getOrElse("")
    if unknownTypes(name) then "" else name

  def has(declaration: AstNode, modifier: String): Boolean =
    declaration._astOut.collectAll[Modifier].exists(_.modifierType == modifier)

  def isFieldAccess(node: AstNode): Boolean = node match
    case call: Call => fieldAccesses(call.name)
    case _          => false

  /** The importers mark with tags what Joern's schema has no property for. */
  def tagValues(node: StoredNode, name: String): Iterator[String] =
    node._taggedByOut.collect { case tag: Tag if tag.name == name => tag.value }

  def isGenerated(node: StoredNode): Boolean = tagValues(node, "generated").hasNext

  def isLambda(method: Method): Boolean = method.name.startsWith("<lambda>")

  def targets(reference: MethodRef): Seq[Method] = reference._refOut.collectAll[Method].toSeq.distinct

  def references(method: Method): Seq[MethodRef] = method._refIn.collectAll[MethodRef].toSeq

  /** The type and the method that `pkg.Type.name:signature` names. */
  def ownerAndName(methodFullName: String): (String, String) =
    val qualified = methodFullName.takeWhile(_ != ':')
    val dot       = qualified.lastIndexOf('.')
    (Some(qualified.take(dot)).filterNot(unknownTypes).getOrElse(""), qualified.drop(dot + 1))
