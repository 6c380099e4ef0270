package lessmore.frontend.java.graph

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.expr.*
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.javasrc2cpg.scope.Scope.{CapturedVariable, NotInScope}
import io.joern.javasrc2cpg.util.NameConstants.{OuterClass, This}
import io.joern.x2cpg.Ast
import io.joern.x2cpg.utils.AstPropertiesUtil.*
import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.NewLocal
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*

import scala.jdk.OptionConverters.*

/** Names of variables, fields and types, `this`, and the patterns that declare variables. */
private trait Variables extends Translation:
  private val patternVariables = nodeMap[NewLocal]

  override def astsForExpression(expression: Expression, expected: ExpectedType): Seq[Ast] = expression match
    case name: NameExpr          => Seq(simpleName(name))
    case access: FieldAccessExpr => Seq(qualifiedName(access))
    case typ: TypeExpr           => Seq(identifier(typ))
    case self: ThisExpr          => Seq(instance(self, typer.instanceClass(self, self.getTypeName.toScala)))
    case test: InstanceOfExpr    => Seq(typeTest(test))
    case _                       => super.astsForExpression(expression, expected)

  private def identifier(name: Expression): Ast = Ast(identifierNode(name, code(name), code(name), typeName(name)))

  private def simpleName(name: NameExpr): Ast = typer.meaning(name) match
    case Meaning.Field(field, typ, enclosing) => fieldAccess(name, field, typ, enclosing)
    case Meaning.Local(pattern: TypePatternExpr) if !isCaptured(name) =>
      use(name, patternVariables(pattern))
    case Meaning.Local(_) => variable(name)
    case _                => identifier(name)

  private def isCaptured(name: NameExpr): Boolean =
    scopes.lookupVariable(name.getNameAsString).isInstanceOf[CapturedVariable]

  /** Joern knows how a class reaches the local variables that it captures. For a name outside its scopes, it would call
    * a method that this version of JavaParser lacks.
    */
  protected def variable(name: NameExpr): Ast =
    if scopes.lookupVariable(name.getNameAsString) == NotInScope then identifier(name)
    else super.astsForExpression(name, ExpectedType.empty).head

  private def qualifiedName(access: FieldAccessExpr): Ast = typer.meaning(access) match
    case _: Meaning.TypeName => identifier(access)
    case meaning =>
      val base = value(access.getScope)
      val ast  = fieldAccessAst(access, access, base, code(access), access.getNameAsString, typeName(access))
      for case Meaning.Field(field, _, _) <- Some(meaning) do references.fields += ast.root.get -> field
      ast

  protected def fieldAccess(at: Node, field: FieldInfo, typ: Ty, enclosing: Option[SourceClass]): Ast =
    val owner = field.owner.fullName
    val base  = if field.isStatic then Ast(typeRefNode(at, owner.split('.').last, owner)) else instance(at, enclosing)
    val ast   = fieldAccessAst(at, at, base, s"${base.rootCodeOrEmpty}.${field.name}", field.name, typ.name)
    references.fields += ast.root.get -> field
    ast

  /** `this`, or the way from it to the instance of a surrounding class. */
  protected def instance(at: Node, target: Option[SourceClass]): Ast =
    val nesting = project.classesAround(at)
    val self    = identifierNode(at, This, This, nesting.headOption.fold("ANY")(_.fullName))
    val start   = Ast(self).withRefEdges(self, scopes.lookupVariable(This).variableNode.toList)
    nesting.slice(1, nesting.indexWhere(target.contains) + 1).foldLeft(start): (inner, outer) =>
      fieldAccessAst(at, at, inner, s"${inner.rootCodeOrEmpty}.$OuterClass", OuterClass, outer.fullName)

  private def typeTest(test: InstanceOfExpr): Ast =
    def instanceOf(operand: Ast) =
      written(operator(test, Operators.instanceOf, code(test), "boolean", operand, typeRef(test.getType)), test)
    test.getPattern.toScala.fold(instanceOf(value(test.getExpression))): pattern =>
      val (first, again) = evaluatedOnce(test.getExpression)
      matches(pattern, instanceOf(first), again, code(test))

  /** An expression, and a way to use its value again without repeating its effects. */
  protected def evaluatedOnce(expression: Expression): (Ast, () => Ast) =
    val holder = temporary(expression, "obj", typeName(expression))
    if expression.isNameExpr then (value(expression), () => generated(value(expression)))
    else
      scopes.enclosingMethod.get.registerLocalToAddToCpg(holder)
      (assign(expression, holder, value(expression)), () => use(expression, holder))

  protected def matches(pattern: PatternExpr, subject: () => Ast): Ast =
    val text = s"${subject().rootCodeOrEmpty} instanceof ${code(pattern)}"
    val test = operator(pattern, Operators.instanceOf, text, "boolean", subject(), typeRef(pattern.getType))
    matches(pattern, test, subject, text)

  /** `x instanceof T t` becomes `x instanceof T && { t = (T) x; true }`. */
  private def matches(pattern: PatternExpr, test: Ast, subject: () => Ast, text: String): Ast =
    def narrowed(): Ast =
      val operand = subject()
      val cast    = s"(${pattern.getType}) ${operand.rootCodeOrEmpty}"
      operator(pattern, Operators.cast, cast, typeName(pattern.getType), typeRef(pattern.getType), operand)
    val rest = pattern match
      case declared: TypePatternExpr =>
        val variable = local(declared)
        patternVariables(declared) = variable
        scopes.enclosingMethod.get.registerLocalToAddToCpg(variable)
        scopes.enclosingMethod.get.registerPatternLocal(declared, variable)
        Seq(block(pattern, Seq(assign(declared, variable, narrowed()), Ast(literalNode(pattern, "true", "boolean")))))
      case record =>
        // The unnamed pattern `_` tests and binds nothing.
        for case part: PatternExpr <- record.asRecordPatternExpr.getPatternList.all
        yield matches(part, () => component(part, narrowed()))
    rest.foldLeft(test)(operator(pattern, Operators.logicalAnd, text, "boolean", _, _))

  private def component(pattern: PatternExpr, record: Ast): Ast =
    val field     = typer.component(pattern)
    val name      = field.fold(io.joern.x2cpg.Defines.UnknownField)(_.name)
    val accessors = field.toSeq.flatMap(_.owner.overloads(name)).map(_.head).filter(_.method.accepts(0))
    val receiver  = project.resolve(pattern.parent.asInstanceOf[PatternExpr].getType)
    val target    = Target(receiver, name, accessors, Some(0), isVirtual = true)
    val node      = call(pattern, target, s"(${record.rootCodeOrEmpty}).$name()", field.fold[Ty](Unknown)(_.typ))
    callAst(node, Nil, Some(record))
