package lessmore.frontend.java.graph

import com.github.javaparser.ast.body.Parameter
import com.github.javaparser.ast.expr.LambdaExpr
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.javasrc2cpg.scope.JavaScopeElement.fullName
import io.joern.javasrc2cpg.scope.Scope.ScopeVariable
import io.joern.javasrc2cpg.util.NameConstants.This
import io.joern.x2cpg.Ast
import io.shiftleft.codepropertygraph.generated.EdgeTypes
import io.shiftleft.codepropertygraph.generated.EvaluationStrategies.BY_SHARING
import io.shiftleft.codepropertygraph.generated.ModifierTypes.{LAMBDA, PRIVATE, STATIC, VIRTUAL}
import io.shiftleft.codepropertygraph.generated.nodes.{Unknown as _, *}
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*

import scala.jdk.OptionConverters.*

/** A lambda is a private method of its class, a type of its own, and a reference that captures variables. */
private trait Lambdas extends Translation:
  override def astForLambdaExpr(lambda: LambdaExpr, expected: ExpectedType): Ast =
    val function  = typer.function(lambda)
    val result    = function.fold[Ty](Unknown)(_.result)
    val name      = nextClosureName()
    val signature = lambda.getParameters.all.map(typer.declaredType(_).name).mkString(s"${result.name}(", ",", ")")
    val fullName  = s"${scopes.enclosingTypeDecl.fullName.get}.$name:$signature"
    val method    = written(methodNode(lambda, name, "<lambda>", fullName, Some(signature), filename), lambda)
    val reference = methodRefNode(lambda, fullName, fullName, fullName)
    val typ       = NewTypeDecl().name(name).fullName(fullName).filename(filename)
    scopes.addLambdaMethod(lambdaMethod(lambda, method, reference, result))
    scopes.addLocalDecl(Ast(typ.inheritsFromTypeFullName(Seq(function.fold(Jdk.Object)(_.interface).name))))
    references.lambdas += reference -> method
    Ast(reference)

  private def lambdaMethod(lambda: LambdaExpr, method: NewMethod, reference: NewMethodRef, result: Ty): Ast =
    val outside = scopes.variablesInScope.map(variable => (variable.node: NewNode) -> variable).toMap
    scopes.pushMethodScope(method, ExpectedType.empty, scopes.isEnclosingScopeStatic)
    val parameters = withIndex(lambda.getParameters.all)(lambdaParameter)
    val statements = inScope(lambdaBody(lambda, result))
    val patterns   = scopes.popMethodScope().getAndClearUnaddedPatternLocals()

    val captured   = statements.flatMap(_.refEdges).map(_.dst).distinct.flatMap(outside.get)
    val locals     = patterns ++ captured.map(capture(lambda, reference, _))
    val usesOfThis = statements.flatMap(_.nodes).collect { case self: NewIdentifier if self.name == This => self }
    val self       = Option.when(usesOfThis.nonEmpty)(thisNodeForMethod(lambda, scopes.enclosingTypeDecl.fullName))
    val modifiers  = Seq(VIRTUAL, PRIVATE, LAMBDA) ++ Option.when(self.isEmpty)(STATIC)
    val ast = methodAst(
      method,
      self.map(Ast(_)).toSeq ++ parameters,
      block(lambda.getBody, locals.map(Ast(_)) ++ statements),
      methodReturnNode(lambda, result.name),
      modifiers.map(modifierNode(lambda, _))
    )
    usesOfThis.foldLeft(ast)(_.withRefEdge(_, self.get))

  private def lambdaParameter(parameter: Parameter, index: Int): Ast =
    val (name, typ) = (parameter.getNameAsString, typer.declaredType(parameter).name)
    val node        = parameterInNode(parameter, name, code(parameter), index, parameter.isVarArgs, BY_SHARING, typ)
    scopes.enclosingMethod.get.addParameter(node, genericSignature = "")
    Ast(node).withChildren(annotations(parameter))

  private def lambdaBody(lambda: LambdaExpr, result: Ty): Seq[Ast] = lambda.getExpressionBody.toScala match
    case None => lambda.getBody.asBlockStmt.getStatements.all.flatMap(astsForStatement)
    case Some(body) if result == Primitive.Void || typer.typeOf(body) == Primitive.Void => Seq(value(body))
    case Some(body) => Seq(returnAst(returnNode(body, s"return ${code(body)}"), Seq(value(body))))

  private def capture(at: LambdaExpr, reference: NewMethodRef, variable: ScopeVariable): NewLocal =
    val id      = s"$filename:${reference.methodFullName}:${variable.name}"
    val binding = NewClosureBinding().closureBindingId(id).closureOriginalName(variable.name)
    diffGraph.addEdge(binding.evaluationStrategy(BY_SHARING), variable.node, EdgeTypes.REF)
    diffGraph.addEdge(reference, binding, EdgeTypes.CAPTURE)
    localNode(at, variable.name, variable.name, variable.typeFullName, Some(id))
