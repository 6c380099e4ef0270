package lessmore.query

import io.joern.x2cpg.Defines.ConstructorMethodName
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{Operators, Properties}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.{isFieldAccess, isGenerated}

/** Reads expressions back from the shapes that Joern lowers them to. */
private[query] object Expressions:
  def typeOf(node: AstNode): Option[String] = node.propertyOption(Properties.TypeFullName).flatMap(Types.known)

  def isNewArray(call: Call): Boolean =
    (call.name == Operators.alloc || call.name == Operators.arrayInitializer) && NewArray.matches(call.code)

  private val NewArray = """(?s)new [^(]+\[.*""".r

  /** The node that stands for an expression. `new` is lowered to an allocation, and a call of `<init>` after it. */
  def written(node: AstNode): AstNode = node match
    case call: Call if call.name == Operators.alloc =>
      call.inCall.flatMap(constructorAfter).nextOption().getOrElse(node)
    case block: Block =>
      block.astChildren.toSeq.takeRight(2) match
        case Seq(call: Call, _: Identifier) if call.name == ConstructorMethodName => call
        case Seq(_, reference: MethodRef)                                         => reference
        case _                                                                    => block
    case _ => node

  private def constructorAfter(assignment: Call): Option[Call] =
    if !assignment.argument.isCall.nameExact(Operators.alloc).hasNext then None
    else sibling(assignment, 1).filter(_.name == ConstructorMethodName)

  /** The assignment that the source shows around a call of `<init>`. */
  def assignmentBefore(call: Call): Option[Call] =
    if call.name != ConstructorMethodName then None
    else sibling(call, -1).filter(constructorAfter(_).contains(call))

  private def sibling(call: Call, offset: Int): Option[Call] =
    call._astIn.flatMap(_._astOut).collectAll[Call].find(_.order == call.order + offset)

  /** Variable arguments are wrapped in an array, and an inner class is also handed what it captures. */
  def writtenArguments(argument: Expression): Seq[AstNode] = argument match
    case array: Call if array.code == Operators.arrayInitializer => array.argument.toSeq
    case captured if isGenerated(captured)                       => Nil
    case _                                                       => Seq(argument)

  def isDiscarded(node: AstNode): Boolean = node._astIn.exists:
    case block: Block if written(block) == node => isDiscarded(block)
    case _: Block                               => node.start.isCall.forall(assignmentBefore(_).isEmpty)
    case statement: ControlStructure            => !statement.condition.contains(node)
    case _                                      => false

  /** The value if it can be worked out, and the name if it is that of a constant. */
  def constants(index: SourceIndex, node: AstNode): Seq[String] =
    val folded = node match
      case literal: AnnotationLiteral => Some(literal.name)
      case _ =>
        index.semantics.constants.fold(node).map(_.toString).orElse(Option.when(node.isLiteral)(node.code))
    val names = if ConstantName.matches(node.code) then Seq(node.code, lastSegment(node.code)) else Nil
    (folded.toSeq ++ names).distinct

  private val ConstantName = """(\w+\.)*([A-Z][A-Z\d_]+|\w+\.class)""".r

  /** The name of the variable or field that an expression reads or writes. */
  def variableName(index: SourceIndex, node: AstNode): Name = node match
    case access: Call if isFieldAccess(access) =>
      val name = access.argument.collectAll[FieldIdentifier].canonicalName.mkString
      def owners =
        val receiver = access.argument.headOption.flatMap(typeOf).toSeq
        val outer    = index.at(access).namedClass.filter(_ => !access.code.contains('.')).map(_.node.fullName)
        (receiver.flatMap(own => own +: index.types.ancestors(own)) ++ outer).flatMap(index.types.name(_).qualified)
      Name(Seq(name), owners.map(owner => s"$owner.$name") :+ access.code)
    case element: Call if element.name.endsWith("ndexAccess") || element.name == Operators.indirection =>
      element.argument.headOption.fold(Name(Seq(node.code), Nil))(variableName(index, _))
    case _ => Name(Seq(node.code), Nil)
