package lessmore.frontend.java.types

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.`type`.Type
import com.github.javaparser.ast.body.{Parameter, VariableDeclarator}
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.expr.BinaryExpr.Operator.*
import com.github.javaparser.ast.stmt.{ExpressionStmt, ForEachStmt, SwitchEntry, YieldStmt}
import lessmore.frontend.java.syntax.*

import scala.collection.mutable
import scala.jdk.OptionConverters.*

/** The types of expressions, for use by one thread.
  *
  * This takes the place of JavaParser's symbol solver, which gives up on a call as soon as one type near it is a
  * library's. Projects are imported without their libraries, so here an unknown type spoils only what depends on it.
  */
final class Typer(val project: Project) extends Names, Targets, Inference, Suspects:
  private val types = nodeMap[Ty]

  def typeOf(expression: Expression): Ty = memoised(types, expression, Unknown):
    expression match
      case _: NameExpr | _: FieldAccessExpr | _: TypeExpr => typeOfName(expression)
      case call: MethodCallExpr                           => typeOfCall(call)
      case creation: ObjectCreationExpr                   => typeOfCreation(creation)
      case _: StringLiteralExpr | _: TextBlockLiteralExpr => Jdk.String
      case _: IntegerLiteralExpr                          => Primitive.Int
      case _: LongLiteralExpr                             => Primitive("long")
      case _: CharLiteralExpr                             => Primitive.Char
      case _: NullLiteralExpr                             => Primitive.Null
      case _: BooleanLiteralExpr | _: InstanceOfExpr      => Primitive.Boolean
      case number: DoubleLiteralExpr => Primitive(if number.getValue.last.toLower == 'f' then "float" else "double")
      case operation: BinaryExpr     => typeOfOperation(operation)
      case operation: UnaryExpr      => typeOf(operation.getExpression).unboxed
      case assignment: AssignExpr    => typeOf(assignment.getTarget)
      case enclosed: EnclosedExpr    => typeOf(enclosed.getInner)
      case cast: CastExpr            => project.resolve(cast.getType)
      case choice: ConditionalExpr   => typeOf(choice.getThenExpr).common(typeOf(choice.getElseExpr))
      case switch: SwitchExpr        => outcomes(switch).map(typeOf).foldLeft[Ty](Unknown)(_.common(_))
      case element: ArrayAccessExpr  => elementOf(typeOf(element.getName))
      case array: ArrayCreationExpr  => project.resolve(array.getElementType).inArrays(array.getLevels.size)
      case literal: ClassExpr        => Jdk.named("java.lang.Class", project.resolve(literal.getType).boxed)
      case self: ThisExpr            => instanceClass(self, self.getTypeName.toScala).fold[Ty](Unknown)(_.ownType)
      case parent: SuperExpr         => typeOfSuper(parent)
      case values: ArrayInitializerExpr =>
        values.parent match
          case variable: VariableDeclarator => project.resolve(variable.getType)
          case outer: ArrayInitializerExpr  => elementOf(typeOf(outer))
          case array: ArrayCreationExpr     => typeOf(array)
          case _                            => Unknown
      case _ => Unknown

  def declaredType(variable: LocalVariable): Ty = variable match
    case pattern: TypePatternExpr if isInferred(pattern.getType) => component(pattern).fold[Ty](Unknown)(_.typ)
    case pattern: TypePatternExpr                                => project.resolve(pattern.getType)
    case local: VariableDeclarator if !isInferred(local.getType) => project.resolve(local.getType)
    case local: VariableDeclarator =>
      local.parent.parent match
        case loop: ForEachStmt => elementOf(typeOf(loop.getIterable))
        case _                 => local.getInitializer.toScala.fold[Ty](Unknown)(typeOf)
    case parameter: Parameter =>
      (parameter.parent, parameter.parent.parent) match
        case (lambda: LambdaExpr, _) if isInferred(parameter.getType) =>
          function(lambda).flatMap(_.parameters.lift(lambda.getParameters.positionOf(parameter))).getOrElse(Unknown)
        case (constructor, creation: ObjectCreationExpr) if constructor.isGenerated =>
          typeOf(creation.getArgument(creation.constructors.head.getParameters.positionOf(parameter)))
        case _ => project.resolve(parameter)

  /** The field of a record that a nested pattern is matched against. */
  def component(pattern: ComponentPatternExpr): Option[FieldInfo] =
    for
      case record: RecordPatternExpr        <- Some(pattern.parent)
      case ClassType(owner: SourceClass, _) <- Some(project.resolve(record.getType))
      declaration <- owner.node.instanceFields.lift(record.getPatternList.positionOf(pattern))
      field       <- owner.declaredField(declaration.getNameAsString)
    yield field

  /** The class of `this`, or of `Outer.this`. */
  def instanceClass(at: Node, qualifier: Option[Name]): Option[SourceClass] =
    project.classesAround(at).find(outer => qualifier.forall(_.getIdentifier == outer.node.identifier))

  def createdType(creation: ObjectCreationExpr): Ty =
    val outer = creation.getScope.toScala.map(typeOf(_).classes.head.info)
    val inner = outer.flatMap(_.memberClass(creation.getType.getNameAsString))
    if creation.getAnonymousClassBody.isPresent then project.classAt(creation).ownType
    else inner.fold(project.resolve(creation.getType))(ClassType(_))

  private def typeOfCreation(creation: ObjectCreationExpr): Ty =
    val inferred = if creation.getType.isUsingDiamondOperator then resultOf(creation) else Unknown
    if inferred == Unknown then createdType(creation) else inferred

  private def typeOfName(name: Expression): Ty = (meaning(name), name) match
    case (Meaning.Local(variable), _)                                                  => declaredType(variable)
    case (Meaning.Field(_, typ, _), _)                                                 => typ
    case (Meaning.TypeName(typ), _)                                                    => typ
    case (_, length: FieldAccessExpr) if typeOf(length.getScope).isInstanceOf[ArrayOf] => Primitive.Int
    case _                                                                             => Unknown

  private def typeOfCall(call: MethodCallExpr): Ty = target(call).receiver match
    case array: ArrayOf if call.getNameAsString == "clone" => array
    case _                                                 => resultOf(call)

  private def typeOfSuper(parent: SuperExpr): Ty =
    val qualifier = parent.getTypeName.toScala
    instanceClass(parent, qualifier).flatMap(_.parents.headOption).getOrElse:
      qualifier.fold[Ty](Unknown)(interface => project.typeNamed(interface.asString, parent))

  private def typeOfOperation(operation: BinaryExpr): Ty =
    lazy val (left, right) = (typeOf(operation.getLeft).unboxed, typeOf(operation.getRight).unboxed)
    operation.getOperator match
      case AND | OR | EQUALS | NOT_EQUALS | LESS | LESS_EQUALS | GREATER | GREATER_EQUALS => Primitive.Boolean
      case PLUS if left == Jdk.String || right == Jdk.String                              => Jdk.String
      case _ if left == Primitive.Boolean || right == Primitive.Boolean                   => Primitive.Boolean
      case LEFT_SHIFT | SIGNED_RIGHT_SHIFT | UNSIGNED_RIGHT_SHIFT if left.isNumber        => left.common(Primitive.Int)
      case _ if left.isNumber && right.isNumber => left.common(right).common(Primitive.Int)
      case _                                    => Unknown

  private def outcomes(switch: SwitchExpr): Seq[Expression] = switch.subtree(!_.isInstanceOf[Expression]).collect:
    case exit: YieldStmt                             => exit.getExpression
    case arm: ExpressionStmt if isSwitchOutcome(arm) => arm.getExpression

  private[types] def elementOf(container: Ty): Ty = container match
    case ArrayOf(element) => element
    case _ => container.seenAs(Jdk.named("java.lang.Iterable").info).flatMap(_.arguments.headOption).getOrElse(Unknown)

  /** True for `var`, Lombok's `val`, and the type that a lambda's parameter leaves out. */
  private[types] def isInferred(typ: Type): Boolean =
    typ.isUnknownType || typ.toClassOrInterfaceType.toScala.exists(named => Set("var", "val")(named.getNameAsString))

  /** An answer that depends on itself gets `meanwhile`. */
  private[types] def memoised[A](answers: mutable.Map[Node, A], node: Node, meanwhile: => A)(compute: => A): A =
    answers.get(node).getOrElse:
      answers(node) = meanwhile
      val answer = compute
      answers(node) = answer
      answer

/** Whether a statement is the expression after the arrow in an arm of a switch expression. */
def isSwitchOutcome(statement: ExpressionStmt): Boolean = statement.parent match
  case arm: SwitchEntry => arm.getType == SwitchEntry.Type.EXPRESSION && arm.parent.isInstanceOf[SwitchExpr]
  case _                => false

private def unenclosed(expression: Expression): Expression = expression match
  case enclosed: EnclosedExpr => unenclosed(enclosed.getInner)
  case _                      => expression
