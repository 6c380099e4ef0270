package lessmore.frontend.python

import io.joern.pysrc2cpg.{LineAndColumn, NodeToCode, PythonAstVisitor, PythonV2AndV3}
import io.joern.pythonparser.ast
import io.joern.x2cpg.{Ast, ValidationMode}
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{Cpg, DiffGraphBuilder, EdgeTypes}
import io.shiftleft.semanticcpg.language.*

import scala.collection.mutable

/** Joern's translation of one Python file, keeping the text of expressions, `**` arguments and decorators. */
private final class ModuleGraph(path: String, text: String)
    extends PythonAstVisitor(path, NodeToCode(text), PythonV2AndV3, false)(ValidationMode.Disabled):
  private given ValidationMode = ValidationMode.Disabled

  private val decorators     = mutable.Buffer.empty[(String, ast.iexpr)]
  private var lastMethodCall = Option.empty[NewCall]

  /** The parser's positions leave out the closing quote of a string, and the brackets around a first operand. */
  private def source(expression: ast.iexpr): String = expression match
    case ast.Constant(string: ast.StringConstant, _) => string.prefix + string.quote + string.value + string.quote
    case _ =>
      val written  = nodeToCode.getCode(expression)
      val unopened = written.count(_ == ')') - written.count(_ == '(')
      val before   = text.slice(expression.input_offset - unopened, expression.input_offset)
      if before.forall(_ == '(') then before + written else written

  /** Joern lowers many expressions to blocks with temporaries, and would give the lowered text as their code. */
  override def convert(expression: ast.iexpr): NewNode = super.convert(expression) match
    case block: NewBlock => block.code(source(expression))
    case other           => other

  override def convert(call: ast.Call): NewNode =
    val keywords = call.keywords.map(keyword => keyword.copy(arg = keyword.arg.orElse(Some("**"))))
    val result   = super.convert(call.copy(keywords = keywords))
    val made     = if call.func.isInstanceOf[ast.Attribute] then lastMethodCall else Some(result)
    for case node: NewCall <- made do node.code(source(call))
    result

  override protected def createInstanceCall(
      receiver: NewNode,
      instance: NewNode,
      name: String,
      position: LineAndColumn,
      arguments: Iterable[NewNode],
      keywords: Iterable[(String, NewNode)]
  ): NewCall =
    lastMethodCall = Some(super.createInstanceCall(receiver, instance, name, position, arguments, keywords))
    lastMethodCall.get

  override def wrapMethodRefWithDecorators(function: NewNode, written: Iterable[ast.iexpr]): NewNode =
    for case reference: NewMethodRef <- Some(function) do decorators ++= written.map(reference.methodFullName -> _)
    super.wrapMethodRefWithDecorators(function, written)

  /** Gives each function its decorators as annotations, once the module is in the graph. */
  def addDecorators(cpg: Cpg, diff: DiffGraphBuilder): Unit =
    for (function, decorator) <- decorators; method <- cpg.method.fullNameExact(function) do
      val tree = annotation(decorator)
      Ast.storeInDiffGraph(tree, diff)
      diff.addEdge(method, tree.root.get, EdgeTypes.AST)

  private def annotation(decorator: ast.iexpr): Ast =
    val (function, attributes) = decorator match
      case call: ast.Call =>
        val named = call.keywords.flatMap(keyword => keyword.arg.map(_ -> keyword.value))
        (call.func, call.args.map("value" -> _) ++ named)
      case plain => (plain, Nil)
    val fullName = source(function)
    val node     = NewAnnotation().name(fullName.split('.').last).fullName(fullName)
    node.code("@" + source(decorator)).lineNumber(decorator.lineno).columnNumber(decorator.col_offset)
    val children = attributes.map: (name, value) =>
      annotationAssignmentAst(name, source(value), literal(value))
    annotationAst(node, children.toSeq)

  private def literal(value: ast.iexpr): Ast =
    val written = source(value)
    value match
      case list: ast.List => Ast(NewArrayInitializer().code(written)).withChildren(list.elts.map(literal))
      case ast.Constant(text: ast.StringConstant, _) => Ast(NewAnnotationLiteral().name(text.value).code(written))
      case _                                         => Ast(NewAnnotationLiteral().name(written).code(written))
