package lessmore.frontend.java.graph

import com.github.javaparser.Position
import com.github.javaparser.ast.Node
import com.github.javaparser.ast.`type`.Type
import com.github.javaparser.ast.body.{Parameter, VariableDeclarator}
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.nodeTypes.{NodeWithAnnotations, NodeWithType}
import com.github.javaparser.ast.stmt.ForEachStmt
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.javasrc2cpg.astcreation.declarations.OpenAstCreator
import io.joern.x2cpg.Ast
import io.joern.x2cpg.utils.AstPropertiesUtil.*
import io.shiftleft.codepropertygraph.generated.nodes.{Expression as _, *}
import io.shiftleft.codepropertygraph.generated.{DispatchTypes, EdgeTypes, Operators}
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*
import org.apache.commons.lang3.StringUtils

import scala.collection.mutable
import scala.jdk.OptionConverters.*

/** What the parts of one file's translation share: positions, code, types, tags and small pieces of tree. */
private abstract class Translation(file: SourceFile, protected val project: Project)
    extends OpenAstCreator(file.path, file.tree):
  /** Each link of a chain repeats the text before it, so without a limit a long chain takes quadratic memory. */
  private val MaxCodeLength = 4000

  protected val typer = Typer(project)

  val references = References()

  private val fromSource  = mutable.Set.empty[NewNode]
  private val madeUp      = mutable.Set.empty[NewNode]
  private val tags        = mutable.Map.empty[(String, String), NewTag]
  private var temporaries = 0

  override protected def line(node: Node): Option[Int]   = position(node).map(_.line)
  override protected def column(node: Node): Option[Int] = position(node).map(_.column)

  private def position(node: Node): Option[Position] = node match
    case reference: MethodReferenceExpr => reference.getEnd.toScala.map(_.right(1 - reference.getIdentifier.length))
    case _                              => node.anchor.getBegin.toScala

  override protected def code(node: Node): String = node match
    case parameter: Parameter => declarationCode(parameter)
    case loop: ForEachStmt    => s"for (${loop.getVariable} : ${code(loop.getIterable)})"
    case _: LiteralExpr       => node.toString
    case _                    => StringUtils.abbreviateMiddle(node.toString, " ... ", MaxCodeLength)

  /** A declaration without its annotations and its initialiser. */
  protected def declarationCode(variable: LocalVariable): String =
    val holder  = if variable.isInstanceOf[VariableDeclarator] then variable.parent else variable
    val isFinal = holder.keywords.exists(_.asString == "final")
    val typ = variable match
      case parameter: Parameter if parameter.getType.isUnknownType => ""
      case parameter: Parameter if parameter.isVarArgs             => s"${parameter.getType}..."
      case typed: NodeWithType[?, ?]                               => typed.getType.toString
    s"${if isFinal then "final " else ""}$typ ${variable.identifier}".strip

  protected def typeName(typ: Type): String = typ.parent match
    case variable: VariableDeclarator => typer.declaredType(variable).name
    case _                            => project.resolve(typ).name

  protected def typeName(expression: Expression): String = typer.typeOf(expression).name

  override def expressionReturnTypeFullName(expression: Expression): Option[String] = Some(typeName(expression))

  protected def value(expression: Expression): Ast = astsForExpression(expression, ExpectedType.empty).head

  protected def annotations(node: Node): Seq[Ast] = node match
    case annotated: NodeWithAnnotations[?] => annotated.getAnnotations.all.map(annotation)
    case _                                 => Nil

  protected def operator(at: Node, name: String, code: String, typ: String, operands: Ast*): Ast =
    callAst(operatorCallNode(at, code, name, Some(typ)), operands)

  protected def call(at: Node, target: Target, code: String, result: Ty): NewCall =
    val dispatch = if target.isVirtual then DispatchTypes.DYNAMIC_DISPATCH else DispatchTypes.STATIC_DISPATCH
    val node     = callNode(at, code, target.name, target.fullName, dispatch, Some(target.signature), Some(result.name))
    references.calls += node -> target
    node

  protected def typeRef(typ: Type): Ast = Ast(typeRefNode(typ, code(typ), typeName(typ)))

  protected def block(at: Node, statements: Seq[Ast]): Ast = blockAst(blockNode(at), statements.toList)

  protected def inScope[A](translate: => A): A =
    scopes.pushBlockScope()
    try translate
    finally scopes.popBlockScope()

  protected def temporary(at: Node, purpose: String, typ: String): NewLocal =
    temporaries += 1
    localNode(at, s"$$$purpose${temporaries - 1}", s"$$$purpose${temporaries - 1}", typ)

  protected def local(variable: LocalVariable): NewLocal =
    val node = localNode(variable, variable.identifier, declarationCode(variable), typer.declaredType(variable).name)
    scopes.enclosingBlock.foreach(_.addLocal(node, node.name))
    written(node, variable)

  protected def use(at: Node, variable: NewLocal): Ast =
    val identifier = identifierNode(at, variable.name, variable.name, variable.typeFullName)
    Ast(identifier).withRefEdge(identifier, variable)

  protected def assign(at: Node, variable: NewLocal, value: Ast): Ast =
    val text = s"${variable.name} = ${value.rootCodeOrEmpty}"
    operator(at, Operators.assignment, text, variable.typeFullName, use(at, variable), value)

  /** Notes that a node stands for a piece of source, unless that piece was generated itself. */
  protected def written[N <: NewNode](node: N, origin: Node): N =
    if !origin.isGenerated then fromSource += node
    node

  protected def written(ast: Ast, origin: Node): Ast =
    ast.root.foreach(written(_, origin))
    ast

  protected def generated(ast: Ast): Ast =
    madeUp ++= ast.root
    ast

  protected def tag(node: NewNode, name: String, value: String = ""): Unit =
    diffGraph.addEdge(node, tags.getOrElseUpdate((name, value), NewTag().name(name).value(value)), EdgeTypes.TAGGED_BY)

  /** Code that nothing has claimed for the source is Joern's lowering, or ours. */
  override def storeInDiffGraph(ast: Ast): Unit =
    super.storeInDiffGraph(ast)
    ast.nodes.filter(isMadeUp).foreach(tag(_, Generated))

  private def isMadeUp(node: NewNode): Boolean = madeUp(node) || (node match
    case _: NewCall | _: NewLiteral | _: NewLocal | _: NewReturn => !fromSource(node)
    case _: NewMethod | _: NewMember | _: NewTypeDecl            => !fromSource(node)
    case _                                                       => false
  )

private val Generated = "generated"
