package lessmore.frontend.java.graph

import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.{ImportDeclaration, Node}
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.x2cpg.{Ast, AstEdge}
import io.shiftleft.codepropertygraph.generated.nodes.{Expression as _, *}
import io.shiftleft.codepropertygraph.generated.{DiffGraphBuilder, EdgeTypes, ModifierTypes, Operators}
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*

import scala.collection.mutable

/** One file's syntax tree in the graph. Joern lays out the declarations; their names and modifiers are set here. */
private final class FileGraph(file: SourceFile, classes: Project, descriptors: Descriptors)
    extends Translation(file, classes), Variables, Calls, Lambdas, Statements, Declarations:
  protected val mapperCalls = MapperCalls(typer, descriptors)

  private val origins = mutable.LinkedHashMap.empty[NewNode, Node]

  override def createAst(): DiffGraphBuilder =
    val namespace =
      if file.packageName.isEmpty then globalNamespaceBlock()
      else NewNamespaceBlock().name(file.packageName).fullName(s"$filename:${file.packageName}").filename(filename)
    scopes.pushNamespaceScope(namespace)
    val types = file.tree.getTypes.all.map(astForTypeDeclaration(_))
    storeInDiffGraph(completed(Ast(namespace).withChildren(types ++ file.tree.getImports.all.map(imported))))
    diffGraph.addNode(NewFile().name(filename).order(0))

  private def imported(declaration: ImportDeclaration): Ast =
    val alias = if declaration.isAsterisk then "*" else declaration.getName.getIdentifier
    val node  = newImportNode(code(declaration).stripSuffix(";"), declaration.getNameAsString, alias, declaration)
    Ast(node.isWildcard(declaration.isAsterisk))

  override def astsForExpression(expression: Expression, expected: ExpectedType): Seq[Ast] =
    val asts = expression match
      case values: ArrayInitializerExpr => Seq(array(values, values))
      case creation: ArrayCreationExpr if creation.getInitializer.isPresent =>
        Seq(array(creation, creation.getInitializer.get))
      case _ => super.astsForExpression(expression, expected)
    (expression, asts.head.root) match
      case (_: InstanceOfExpr | _: EnclosedExpr, _) => // their parts are marked already
      case (shift: BinaryExpr, Some(node: NewCall)) =>
        written(node, shift)
        FileGraph.RightShifts.get(shift.getOperator).foreach(name => node.name(name).methodFullName(name))
      case _ => written(asts.head, expression)
    asts

  /** Joern stops after a thousand elements. */
  private def array(at: Expression, values: ArrayInitializerExpr): Ast =
    operator(at, Operators.arrayInitializer, code(at), typeName(at), values.getValues.all.map(value)*)

  override protected def typeDeclNode(
      at: Node,
      name: String,
      fullName: String,
      file: String,
      code: String,
      parentType: String,
      parentName: String,
      supertypes: Seq[String],
      alias: Option[String],
      signature: Option[String]
  ): NewTypeDecl =
    val info    = project.classAt(at)
    val parents = info.parents.map(_.name)
    val kind    = FileGraph.Kinds.collectFirst { case (modifier, word) if info.modifiers(modifier) => word }
    val header = at match
      case anonymous: ObjectCreationExpr => s"new ${anonymous.getType}"
      case named: TypeDeclaration[?] =>
        val keywords = named.getModifiers.all.filterNot(_.isGenerated)
        (keywords.map(_.getKeyword.asString) :+ kind.getOrElse("class") :+ named.getName).mkString(" ")
    declared(at):
      super.typeDeclNode(at, info.name, info.fullName, file, header, parentType, parentName, parents, alias, signature)

  override protected def methodNode(
      at: Node,
      name: String,
      code: String,
      fullName: String,
      signature: Option[String],
      file: String,
      parentType: Option[String],
      parentName: Option[String],
      genericSignature: Option[String]
  ): NewMethod =
    val node = super.methodNode(at, name, code, fullName, signature, file, parentType, parentName, genericSignature)
    if at.isInstanceOf[CallableDeclaration[?]] then declared(at)(node) else node

  override protected def memberNode(
      at: Node,
      name: String,
      code: String,
      typ: String,
      hints: Seq[String],
      signature: Option[String]
  ): NewMember =
    val node = super.memberNode(at, name, code, typ, hints, signature)
    if at.isInstanceOf[VariableDeclarator] then declared(at)(node) else node

  private def declared[N <: NewNode](origin: Node)(node: N): N =
    origins(node) = origin
    references.declarations += origin -> node
    written(node, origin)

  private def completed(ast: Ast): Ast =
    val children = ast.edges.filter(edge => origins.contains(edge.src)).groupMap(_.src)(_.dst)
    val replaced = children.values.flatten.collect[NewNode] {
      case modifier: NewModifier if !FileGraph.JoernsModifiers(modifier.modifierType) => modifier
    }.toSet
    val modifiers = origins.toSeq.reverse.flatMap: (node, origin) => // a class's bindings need its methods' names
      describe(node, origin, children.getOrElse(node, Nil).toSeq)
      Modifiers.of(origin).toSeq.sorted.map(name => AstEdge(node, modifierNode(origin, name)))
    ast.copy(
      nodes = ast.nodes.filterNot(replaced) ++ modifiers.map(_.dst),
      edges = ast.edges.filterNot(edge => replaced(edge.dst)) ++ modifiers
    )

  private def describe(node: NewNode, origin: Node, children: Seq[NewNode]): Unit = (node, origin) match
    case (method: NewMethod, callable: CallableDeclaration[?]) => describeMethod(method, callable, children)
    case (member: NewMember, field: VariableDeclarator) => member.code(declarationCode(field).stripPrefix("final "))
    case _ =>
      lineEnd(origin).foreach(last => tag(node, "lineEnd", last.toString))
      for case method: NewMethod <- children do
        val binding = NewBinding().name(method.name).signature(method.signature).methodFullName(method.fullName)
        diffGraph.addEdge(node, binding, EdgeTypes.BINDS).addEdge(binding, method, EdgeTypes.REF)

  private def describeMethod(method: NewMethod, callable: CallableDeclaration[?], children: Seq[NewNode]): Unit =
    val info = project.enclosingClass(callable).get.methods.find(_.node.exists(_ eq callable)).get
    method.signature(info.signature).fullName(s"${info.owner.fullName}.${info.name}:${info.signature}")
    tag(method, "lineStart", callable.getBegin.get.line.toString)
    callable.getThrownExceptions.all.foreach(thrown => tag(method, "throws", typeName(thrown)))
    children.foreach:
      case result: NewMethodReturn => result.typeFullName(info.result.name)
      case parameter: NewMethodParameterIn if parameter.index > info.parameters.size => tag(parameter, Generated)
      case parameter: NewMethodParameterIn if parameter.index == info.parameters.size =>
        parameter.isVariadic(info.isVariadic)
      case _ =>

private object FileGraph:
  val Kinds = Map("INTERFACE" -> "interface", "ANNOTATION" -> "@interface", "ENUM" -> "enum", "RECORD" -> "record")

  val JoernsModifiers = Set(ModifierTypes.VIRTUAL, ModifierTypes.CONSTRUCTOR)

  /** Joern has these two the wrong way round. */
  val RightShifts = Map(
    BinaryExpr.Operator.SIGNED_RIGHT_SHIFT -> Operators.arithmeticShiftRight,
    BinaryExpr.Operator.UNSIGNED_RIGHT_SHIFT -> Operators.logicalShiftRight
  )
