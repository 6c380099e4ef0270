package lessmore.frontend.java.graph

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.VariableDeclarator
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.stmt.{BlockStmt, ExplicitConstructorInvocationStmt, ExpressionStmt, TryStmt}
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.javasrc2cpg.scope.JavaScopeElement.*
import io.joern.javasrc2cpg.util.NameConstants.OuterClass
import io.joern.x2cpg.Ast
import io.joern.x2cpg.utils.AstPropertiesUtil.*
import io.shiftleft.codepropertygraph.generated.nodes.{NewIdentifier, NewLocal}
import io.shiftleft.codepropertygraph.generated.Operators
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*

import scala.collection.mutable
import scala.jdk.OptionConverters.*

/** Calls of methods and constructors, method references, and the assignments that a `new` is folded into. */
private trait Calls extends Variables:
  /** For each local and anonymous class so far, the variables that its constructors take after their own. */
  private val captures = mutable.Map.empty[ClassInfo, Seq[String]]

  override def astsForExpression(expression: Expression, expected: ExpectedType): Seq[Ast] = expression match
    case invocation: MethodCallExpr     => Seq(methodCall(invocation))
    case creation: ObjectCreationExpr   => Seq(creationBlock(creation))
    case reference: MethodReferenceExpr => Seq(methodReference(reference))
    case _                              => super.astsForExpression(expression, expected)

  private def methodCall(invocation: MethodCallExpr): Ast =
    val target   = typer.targetWithSuspects(invocation, invocation.getScope.toScala)
    val node     = call(invocation, target, code(invocation), typer.typeOf(invocation))
    val implied  = target.enclosing.map(owner => instance(invocation, Some(owner)))
    val receiver = invocation.getScope.toScala.map(value).orElse(implied)
    callAst(node, markSubstitutedValues(invocation, arguments(invocation)), receiver)

  protected def mapperCalls: MapperCalls

  /** Tags the arguments that a mapper substitutes into SQL, and appends one for each property that it substitutes. */
  private def markSubstitutedValues(invocation: MethodCallExpr, passed: Seq[Ast]): Seq[Ast] =
    val (properties, wholeArguments) =
      mapperCalls.findSubstitutedValues(invocation).partition(invocation.getArguments.positionOf(_) < 0)
    val propertyAsts = properties.distinctBy(_.toString).map(property => generated(value(property)))
    // Variable arguments share the last position.
    val positions = wholeArguments.map(invocation.getArguments.positionOf(_).min(passed.size - 1)).distinct
    (positions.map(passed) ++ propertyAsts).flatMap(_.root).foreach(tag(_, "substituted"))
    passed ++ propertyAsts

  private def arguments(invocation: Node): Seq[Ast] =
    val values = typer.argumentsOf(invocation).map(value)
    if !typer.spreads(invocation) then values
    else
      val parameters      = typer.target(invocation).candidates.head.method.parameters
      val (fixed, spread) = values.splitAt(parameters.size - 1)
      val array           = Operators.arrayInitializer
      fixed :+ operator(invocation, array, array, parameters.last.name, spread*)

  private def methodReference(reference: MethodReferenceExpr): Ast =
    val target = typer.targetWithSuspects(reference, Some(reference.getScope))
    val node   = methodRefNode(reference, code(reference), target.fullName, target.receiver.name)
    references.calls += node -> target
    if typer.namesType(reference.getScope) then Ast(node)
    else blockAst(blockNode(reference, code(reference), "ANY"), List(value(reference.getScope), Ast(node)))

  private def creationBlock(creation: ObjectCreationExpr): Ast =
    val holder = temporary(creation, "obj", typeName(creation))
    val steps  = List(assign(creation, holder, allocation(creation)), construction(creation, use(creation, holder)))
    val node   = blockNode(creation, code(creation), holder.typeFullName)
    blockAst(node, Ast(holder) :: steps ::: List(use(creation, holder)))

  private def allocation(creation: ObjectCreationExpr): Ast =
    written(operator(creation, Operators.alloc, code(creation), typeName(creation)), creation)

  private def construction(creation: ObjectCreationExpr, receiver: Ast): Ast =
    val target  = typer.target(creation)
    val passed  = arguments(creation)
    val created = target.receiver.classes.head.info
    if creation.getAnonymousClassBody.isPresent && !captures.contains(created) then
      val anonymous = project.classAt(creation)
      val body      = anonymous.node.body.all.toList
      scopes.addLocalDecl(astForAnonymousClassDecl(creation, body, anonymous.name, Some(anonymous.fullName), None))
      noteCaptures(anonymous)
    val node = written(call(creation, target, code(creation), Primitive.Void), creation)
    callAst(node, passed ++ hiddenArguments(creation, created), Some(receiver))

  protected def noteCaptures(declared: SourceClass): Unit =
    captures(declared) = scopes.enclosingTypeDecl.getCapturesForType(declared.fullName).map(_.name)

  private def hiddenArguments(creation: ObjectCreationExpr, created: ClassInfo): Seq[Ast] =
    val outer = Some(created).collect { case inner: SourceClass if !inner.modifiers("STATIC") => inner.outer }.flatten
    val enclosing = project.classesAround(creation).find(around => outer.exists(around.ownType.isA))
    val isInner   = outer.nonEmpty || creation.getScope.isPresent
    val names     = captures.getOrElse(created, Option.when(isInner)(OuterClass).toSeq)
    names.map: name =>
      creation.getScope.toScala.filter(_ => name == OuterClass).map(value).getOrElse:
        generated(if name == OuterClass then instance(creation, enclosing) else capturedVariable(name, creation))

  private def capturedVariable(name: String, at: Node): Ast =
    val use = NameExpr(name).generatedBy(at)
    use.setParentNode(at)
    variable(use)

  /** `this(...)` or `super(...)`. An unwritten `super()` is left out where it leads out of the project. */
  protected def delegation(statement: ExplicitConstructorInvocationStmt): Option[Ast] =
    val target    = typer.target(statement)
    val inProject = target.candidates.exists(_.method.node.nonEmpty)
    Option.when(!statement.isGenerated || inProject || statement.getArguments.isNonEmpty):
      val ast = Ast(written(call(statement, target, code(statement).stripSuffix(";"), Primitive.Void), statement))
      // What the class captures is known only once all its members are translated; Joern adds the arguments then.
      val outer = statement.getExpression.toScala.map(value)
      scopes.enclosingTypeDecl.get.registerInitToComplete(
        PartialInit(target.receiver.name, ast, instance(statement, None), arguments(statement).toList, outer)
      )
      ast

  override def astsForAssignment(
      at: Node,
      target: Ast,
      assigned: Expression,
      name: String,
      symbol: String,
      expected: ExpectedType,
      declaredType: Option[String]
  ): List[Ast] =
    val text                   = (declaredType.toSeq :+ code(at)).mkString(" ")
    def assignment(value: Ast) = written(operator(at, name, text, target.rootType.getOrElse("ANY"), target, value), at)
    assigned match
      case creation: ObjectCreationExpr if name == Operators.assignment && canConstructInPlace(at) =>
        val receiver = at match
          case statement: AssignExpr => value(statement.getTarget)
          case _                     => declaredVariable(at.asInstanceOf[VariableDeclarator])
        List(assignment(allocation(creation)), construction(creation, receiver))
      case _ => List(assignment(value(assigned)))

  /** `x = new C(a)` becomes `x = alloc; x.<init>(a)`. That is right only for a statement whose `a` cannot read `x`. */
  private def canConstructInPlace(at: Node): Boolean = at match
    case assignment: AssignExpr =>
      val target  = assignment.getTarget
      val isPlain = target.isNameExpr || target.toFieldAccessExpr.toScala.exists(_.getScope.isThisExpr)
      def readsTarget =
        assignment.getValue.subtree().exists(node => node == target.anchor || node.isInstanceOf[MethodCallExpr])
      isPlain && at.parent.isInstanceOf[ExpressionStmt] && at.parent.parent.isInstanceOf[BlockStmt] && !readsTarget
    case _ => true

  protected def declaredVariable(declarator: VariableDeclarator): Ast =
    val name = declarator.getNameAsString
    if declarator.parent.isInstanceOf[Expression] then
      val ast = use(declarator, scopes.lookupVariable(name).variableNode.get.asInstanceOf[NewLocal])
      // The flow analysis finds the resources to close by name, so those that are called `_` each need their own.
      for case target: NewIdentifier <- ast.root.filter(_ => isUnnamedResource(declarator)) do
        target.name = s"_${line(declarator).mkString}_${column(declarator).mkString}"
      ast
    else
      val field = project.enclosingClass(declarator).flatMap(_.declaredField(name)).get
      written(fieldAccess(declarator, field, field.typ, None), declarator)

  /** Until Java 8, `_` was an ordinary name that could be read. */
  private def isUnnamedResource(declarator: VariableDeclarator): Boolean = declarator.parent.parent match
    case statement: TryStmt if declarator.identifier == "_" => !statement.subtree().contains(NameExpr("_"))
    case _                                                  => false
