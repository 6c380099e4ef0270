package lessmore.frontend.java.types

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.nodeTypes.NodeWithArguments
import com.github.javaparser.ast.stmt.ExplicitConstructorInvocationStmt
import io.joern.x2cpg.Defines.{UnresolvedNamespace, UnresolvedSignature}
import lessmore.frontend.java.syntax.*

import scala.jdk.OptionConverters.*

/** What a call, a `new` or a method reference names.
  *
  * @param candidates
  *   one method if it is known, several if overloads could not be told apart, none if it is a library's
  * @param arity
  *   unknown only for a method reference
  * @param isVirtual
  *   whether an override may run instead
  * @param enclosing
  *   the surrounding class whose instance is the unwritten receiver
  * @param suspects
  *   the classes that a receiver of unknown type can have, if they can be narrowed down
  */
final case class Target(
    receiver: Ty,
    name: String,
    candidates: Seq[Member],
    arity: Option[Int],
    isVirtual: Boolean,
    enclosing: Option[SourceClass] = None,
    suspects: Option[Set[ClassInfo]] = None
):
  def signature: String = candidates match
    case Seq(only)                                     => only.method.signature
    case _ if name == Constructor && arity.contains(0) => "void()"
    case _                                             => UnresolvedSignature + arity.fold("")(count => s"($count)")

  def fullName: String = s"${if receiver == Unknown then UnresolvedNamespace else receiver.name}.$name:$signature"

/** Finds the methods that calls refer to. */
private trait Targets:
  this: Typer =>

  private val targets = nodeMap[Target]

  def target(call: Node): Target = memoised(targets, call, Target(Unknown, "", Nil, None, isVirtual = false)):
    call match
      case named: MethodCallExpr =>
        named.getScope.toScala.fold(unqualified(named))(qualified(_, named.getNameAsString, lookUp(named, _, _)))
      case creation: ObjectCreationExpr => lookUp(creation, createdType(creation), Constructor)
      case delegation: ExplicitConstructorInvocationStmt =>
        val owner = project.enclosingClass(delegation).get
        val named = if delegation.isThis then Some(owner.ownType) else owner.parents.headOption
        lookUp(delegation, named.getOrElse(Unknown), Constructor)
      case reference: MethodReferenceExpr =>
        qualified(reference.getScope, referencedName(reference), referenced(reference, _, _))

  /** Kept apart from `target`, because it looks at the types of lambdas, which depend on targets. */
  def targetWithSuspects(call: Node, receiver: Option[Expression]): Target =
    val found = target(call)
    if found.receiver == Unknown then found.copy(suspects = receiver.flatMap(suspects)) else found

  def argumentsOf(call: Node): Seq[Expression] = call match
    case taking: NodeWithArguments[?] => taking.getArguments.all
    case _                            => Nil

  /** Whether a call's last arguments go into the array of a variadic method. */
  def spreads(call: Node): Boolean =
    val methods = target(call).candidates.map(_.method)
    methods.map(_.parameters.size).distinct.size == 1 &&
    methods.forall(method => method.isVariadic && Overloads.spreads(method, argumentsOf(call).map(describe)))

  def namesType(expression: Expression): Boolean = meaning(expression).isInstanceOf[Meaning.TypeName]

  private def qualified(scope: Expression, name: String, find: (Ty, String) => Target): Target =
    val found  = find(typeOf(scope), name)
    val isBare = namesType(scope) && !scope.parent.isInstanceOf[MethodReferenceExpr]
    found.copy(isVirtual = found.isVirtual && !isBare && !scope.isSuperExpr)

  private def unqualified(call: MethodCallExpr): Target =
    val name                    = call.getNameAsString
    val around                  = project.classesAround(call)
    lazy val (named, wildcards) = project.importsAt(call).staticOwners(name)
    def member(owner: SourceClass) =
      val found = lookUp(call, owner.ownType, name)
      found.candidates.headOption.filter(_.method.isStatic) match
        case Some(static) => found.copy(receiver = static.holder)
        case None         => found.copy(enclosing = Some(owner))
    def imported(owner: ClassInfo) = lookUp(call, ClassType(owner), name).copy(isVirtual = false)
    val declared  = (around.iterator.map(member) ++ (named ++ wildcards).map(imported)).find(_.candidates.nonEmpty)
    val libraries = wildcards.filterNot(_.isFullyKnown)
    val inherits  = around.find(!_.isFullyKnown).filter(_ => named.isEmpty)
    declared
      .orElse(inherits.map(member))
      .orElse(named.headOption.orElse(libraries.headOption.filter(_ => libraries.size == 1)).map(imported))
      .getOrElse(Target(Unknown, name, Nil, Some(call.getArguments.size), isVirtual = false))

  private def members(receiver: Ty, name: String): Seq[Member] =
    val found =
      for own <- receiver.classes; overload <- own.info.overloads(name)
      yield overload.head.copy(holder = own.inherit(overload.head.holder))
    if name == Constructor && !receiver.isInstanceOf[ClassType] then Nil else found.distinctBy(_.method)

  private def lookUp(call: Node, receiver: Ty, name: String): Target =
    val arguments   = argumentsOf(call)
    val possible    = members(receiver, name).filter(_.method.accepts(arguments.size))
    lazy val chosen = Overloads.choose(possible, arguments.map(describe))
    val candidates =
      if possible.isEmpty then Nil
      else if !receiver.isFullyKnown && name != Constructor then chosen
      else if possible.size == 1 || chosen.isEmpty then possible
      else chosen
    targetAmong(candidates, receiver, name, Some(arguments.size))

  /** In `Type::method`, the function's first parameter may be the receiver. */
  private def referenced(reference: MethodReferenceExpr, receiver: Ty, name: String): Target =
    val isUnbound = namesType(reference.getScope) && name != Constructor
    function(reference).map(_.parameters) match
      case None => targetAmong(members(receiver, name), receiver, name, None)
      case Some(passed) =>
        def choose(holder: Ty, arguments: Seq[Ty])(keep: MethodInfo => Boolean) =
          val possible = members(holder, name).filter(member => keep(member.method))
          Overloads.choose(possible, arguments.map(Argument.Value(_)))
        val instance = passed.headOption.flatMap(_.seenAs(receiver.classes.head.info)).getOrElse(receiver)
        val direct   = choose(receiver, passed)(_.isStatic || !isUnbound)
        val onFirst  = if isUnbound && passed.nonEmpty then choose(instance, passed.tail)(!_.isStatic) else Nil
        targetAmong(direct ++ onFirst, receiver, name, Option.unless(isUnbound)(passed.size))

  private def targetAmong(candidates: Seq[Member], receiver: Ty, name: String, arity: Option[Int]): Target =
    val isVirtual = name != Constructor && (candidates.isEmpty || candidates.exists(!_.method.isStatic))
    Target(receiver, name, candidates, arity, isVirtual)

  private def describe(argument: Expression): Argument = unenclosed(argument) match
    case reference: MethodReferenceExpr => Argument.Function(arity(reference), None)
    case lambda: LambdaExpr             => Argument.Function(Some(lambda.getParameters.size), givesValue(lambda))
    case value                          => Argument.Value(typeOf(value))

  private def arity(reference: MethodReferenceExpr): Option[Int] =
    val scope = reference.getScope
    val arities = members(typeOf(scope), referencedName(reference)).map(_.method).map: method =>
      val takesReceiver = namesType(scope) && !method.isStatic && method.name != Constructor
      Option.unless(method.isVariadic)(method.parameters.size + (if takesReceiver then 1 else 0))
    if typeOf(scope).isInstanceOf[ArrayOf] && referencedName(reference) == Constructor then Some(1)
    else arities.headOption.flatten.filter(_ => arities.distinct.size == 1)

  private def referencedName(reference: MethodReferenceExpr): String =
    if reference.getIdentifier == "new" then Constructor else reference.getIdentifier

  /** A body that uses the lambda's parameters has no type until the overload is chosen. */
  private def givesValue(lambda: LambdaExpr): Option[Boolean] = lambda.getExpressionBody.toScala match
    case Some(call: MethodCallExpr) =>
      Option.when(lambda.getParameters.isEmpty)(typeOf(call)).filter(_ != Unknown).map(_ != Primitive.Void)
    case Some(_: AssignExpr | _: UnaryExpr | _: ObjectCreationExpr) if lambda.getParameters.isNonEmpty => None
    case Some(_)                                                                                       => Some(true)
    case None =>
      val throws = lambda.getBody.asBlockStmt.getStatements.getLast.toScala.exists(_.isThrowStmt)
      Some(results(lambda).nonEmpty).filter(_ || !throws)
