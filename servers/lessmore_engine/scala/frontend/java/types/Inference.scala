package lessmore.frontend.java.types

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.{BodyDeclaration, MethodDeclaration, VariableDeclarator}
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.nodeTypes.NodeWithArguments
import com.github.javaparser.ast.stmt.{ExpressionStmt, ReturnStmt}
import lessmore.frontend.java.syntax.*

import scala.jdk.OptionConverters.*

/** What a lambda or a method reference implements. */
final case class Function(interface: ClassType, parameters: Seq[Ty], result: Ty)

/** Works out the type arguments of generic calls, and from them the types of lambdas. */
private trait Inference:
  this: Typer =>

  def function(expression: Expression): Option[Function] = functionOf(expected(expression))

  private def functionOf(typ: Ty): Option[Function] =
    for interface <- typ.classes.headOption; member <- interface.info.functionalMethod yield
      val bindings = interface.inherit(member.holder).bindings
      val method   = member.method
      Function(interface, method.parameters.map(_.substitute(bindings)), method.result.substitute(bindings))

  /** The type of a call's value. Overloads that could not be told apart must agree on it. */
  def resultOf(call: Node): Ty =
    val results = target(call).candidates.map: member =>
      declaredResult(member).substitute(infer(call, member, Int.MaxValue))
    if results.map(_.erased).distinct.size == 1 then results.head else Unknown

  /** The expressions whose values a lambda returns. */
  def results(lambda: LambdaExpr): Seq[Expression] =
    def isOwn(node: Node) = !node.isInstanceOf[Expression] && !node.isInstanceOf[BodyDeclaration[?]]
    lambda.getExpressionBody.toScala.toSeq ++
      lambda.getBody.subtree(isOwn).collect { case exit: ReturnStmt => exit.getExpression.toScala }.flatten

  /** The type that an expression's surroundings ask of it. */
  private def expected(expression: Node): Ty = expression.parent match
    case variable: VariableDeclarator if !isInferred(variable.getType) => declaredType(variable)
    case assignment: AssignExpr if expression eq assignment.getValue   => typeOf(assignment.getTarget)
    case cast: CastExpr                                                => project.resolve(cast.getType)
    case outer @ (_: EnclosedExpr | _: ConditionalExpr)                => expected(outer)
    case values: ArrayInitializerExpr                                  => elementOf(typeOf(values))
    case exit: ReturnStmt                                              => returned(exit)
    case body: ExpressionStmt if body.parent.isInstanceOf[LambdaExpr]  => returned(body)
    case call: NodeWithArguments[?] =>
      val position = argumentsOf(call).indexWhere(_ eq expression)
      val known    = if isFunction(expression) then position else -1
      target(call).candidates.headOption.filter(_ => position >= 0).fold[Ty](Unknown): member =>
        member.method.spreadParameter(position).substitute(infer(call, member, known))
    case _ => Unknown

  private def returned(exit: Node): Ty = exit.ancestors.collectFirst {
    case lambda: LambdaExpr        => function(lambda).fold[Ty](Unknown)(_.result)
    case method: MethodDeclaration => project.resolve(method.getType)
  }.getOrElse(Unknown)

  private def declaredResult(member: Member): Ty =
    if member.method.name == Constructor then member.method.owner.ownType else member.method.result

  /** Binds the variables of a call from its plain arguments, its functions before `limit`, and its surroundings.
    * A negative limit leaves all arguments out, for when one of them is itself waiting for the answer.
    */
  private def infer(call: Node, member: Member, limit: Int): Bindings =
    val method    = member.method
    val isDiamond = method.name == Constructor && target(call).receiver.classes.head.arguments.forall(_ == Unknown)
    val variables = method.typeParameters ++ (if isDiamond then method.owner.typeParameters else Nil)
    val open      = variables.map(_.symbol).toSet
    val written   = call.writtenTypeArguments
    var bound: Bindings = variables.map(_.symbol).zip(written.map(project.resolve)).toMap

    def unify(pattern: Ty, actual: Ty): Unit = (pattern, actual) match
      case (_, Unknown | Primitive.Null | Primitive.Void) =>
      case (variable: Variable, _) if open(variable.symbol) =>
        bound = bound.updated(variable.symbol, bound.getOrElse(variable.symbol, Unknown).common(actual.boxed).boxed)
      case (ArrayOf(element), ArrayOf(other)) => unify(element, other)
      case (_: ClassType, ClassType(other, others)) if pattern.isA(other) =>
        pattern.seenAs(other).get.arguments.zip(others).foreach(unify)
      case (ClassType(info, arguments), _) =>
        actual.seenAs(info).foreach(seen => arguments.zip(seen.arguments).foreach(unify))
      case _ =>

    if bound.size < open.size && limit >= 0 then
      val isSpread = spreads(call)
      for (argument, position) <- argumentsOf(call).map(unenclosed).zipWithIndex do
        val parameter = if isSpread then method.spreadParameter(position) else method.parameter(position)
        if !isFunction(argument) then unify(parameter, typeOf(argument))
        else if position < limit then
          functionOf(parameter).foreach(expected => unify(expected.result, produced(argument)))
    for case reference: MethodReferenceExpr <- Some(call); passed <- function(reference) do
      method.parameters.zip(passed.parameters.takeRight(method.parameters.size)).foreach(unify)
    if bound.size < open.size && !isFunction(call) then
      val fromArguments = bound
      unify(declaredResult(member), expected(call))
      bound ++= fromArguments
    val unbound = variables.map: variable =>
      variable.symbol -> (if variable.erased == Jdk.Object then Unknown else variable.erased)
    member.bindings ++ unbound ++ bound

  private def produced(function: Expression): Ty = function match
    case lambda: LambdaExpr => results(lambda).map(typeOf).reduceOption(_.common(_)).getOrElse(Unknown)
    case _ if target(function).name == Constructor => target(function).receiver
    case _                                         => resultOf(function)

  private def isFunction(node: Node): Boolean = node match
    case expression: Expression => unenclosed(expression).isLambdaExpr || unenclosed(expression).isMethodReferenceExpr
    case _                      => false
