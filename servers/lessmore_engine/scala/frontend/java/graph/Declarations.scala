package lessmore.frontend.java.graph

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.stmt.*
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.x2cpg.Ast
import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.{NewArrayInitializer, NewMethod}
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*

import scala.jdk.OptionConverters.*

/** Variables with their initialisers, initialiser blocks, local classes and annotations. */
private trait Declarations extends Calls:
  private val constants = AnnotationConstants(typer)

  override def astsForStatement(statement: Statement): Seq[Ast] = statement match
    case declaration: LocalClassDeclarationStmt  => Seq(localClass(declaration.getClassDeclaration))
    case declaration: LocalEnumDeclarationStmt   => Seq(localClass(declaration.getEnumDeclaration))
    case declaration: LocalRecordDeclarationStmt => Seq(localClass(declaration.getRecordDeclaration))
    case start: ExplicitConstructorInvocationStmt =>
      val owner = project.classesAround(start).head.node
      separatePrologue(start).toSeq ++ delegation(start) ++ (if start.isThis then Nil
                                                             else initialisers(owner, static = false))
    case _ => super.astsForStatement(statement)

  /** In the graph, an allocation directly before a call of `<init>` is one `new`. A prologue's `new int[n]` is not. */
  private def separatePrologue(invocation: ExplicitConstructorInvocationStmt): Option[Ast] =
    val prologue = invocation.parent.asInstanceOf[BlockStmt].getStatements.all.takeWhile(_ ne invocation)
    Option.when(prologue.flatMap(_.subtree()).exists(_.isInstanceOf[ArrayCreationExpr])):
      generated(block(invocation, Nil))

  private def localClass(declaration: TypeDeclaration[?]): Ast =
    val ast = astForTypeDeclaration(declaration, isLocalClass = true)
    noteCaptures(project.classAt(declaration))
    ast

  /** Fields are initialised after `super(...)`, in turn with the initialiser blocks, so Joern is given none. */
  override def astsForConstructors(
      constructors: List[ConstructorDeclaration | CompactConstructorDeclaration],
      fields: List[FieldDeclaration]
  ): Map[Node, Ast] = super.astsForConstructors(constructors, Nil)

  override def clinitAstFromStaticInits(owner: Node, ignored: Seq[Ast]): Option[Ast] =
    scopes.pushMethodScope(NewMethod(), ExpectedType.empty, isStatic = true)
    val statements = inScope(initialisers(project.classAt(owner).node, static = true))
    val patterns   = scopes.popMethodScope().getAndClearUnaddedPatternLocals().map(Ast(_))
    val ast        = super.clinitAstFromStaticInits(owner, patterns ++ statements)
    for case method: NewMethod <- ast.flatMap(_.root) do method.filename(filename)
    ast

  private def initialisers(owner: ClassNode, static: Boolean): Seq[Ast] = owner.body.all.flatMap:
    case block: InitializerDeclaration if block.isStatic == static => astsForStatement(block.getBody)
    case field: FieldDeclaration if Modifiers.isStatic(field) == static =>
      field.getVariables.all.flatMap(initialisation)
    case _ => Nil

  override def astsForVariableDeclarator(declarator: VariableDeclarator, declaration: Node): Seq[Ast] =
    if declaration.isInstanceOf[FieldDeclaration] then Nil
    else Ast(local(declarator)).withChildren(annotations(declaration)) +: initialisation(declarator)

  private def initialisation(declarator: VariableDeclarator): Seq[Ast] =
    declarator.getInitializer.toScala.toSeq.flatMap: initial =>
      val typ    = Some(code(declarator.getType))
      val target = declaredVariable(declarator)
      astsForAssignment(declarator, target, initial, Operators.assignment, "=", ExpectedType.empty, typ)

  protected def annotation(use: AnnotationExpr): Ast =
    val attributes: Seq[(String, Node, Expression)] = use match
      case single: SingleMemberAnnotationExpr => Seq(("value", single.getMemberValue, single.getMemberValue))
      case normal: NormalAnnotationExpr => normal.getPairs.all.map(pair => (pair.getNameAsString, pair, pair.getValue))
      case _                            => Nil
    val fullName = project.typeNamed(use.getNameAsString, use).name
    val children = attributes.map((name, text, value) => annotationAssignmentAst(name, code(text), attribute(value)))
    annotationAst(annotationNode(use, code(use), use.getName.getIdentifier, fullName), children)

  private def attribute(value: Expression): Ast = value match
    case nested: AnnotationExpr => annotation(nested)
    case list: ArrayInitializerExpr =>
      Ast(NewArrayInitializer().code(code(list))).withChildren(list.getValues.all.map(attribute))
    case _ =>
      val folded = constants.fold(value).fold(code(value))(_.toString)
      Ast(annotationLiteralNode(value, folded).code(code(value)))
