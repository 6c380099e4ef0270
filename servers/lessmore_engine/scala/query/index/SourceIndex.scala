package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ControlStructureTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.ProgramSemantics
import lessmore.semantics.Syntax.{assigns, isFieldAccess, isLambda}

import scala.collection.immutable.ArraySeq
import scala.collection.mutable

/** The elements of one graph. Each is made once and when first needed, so that they compare by identity. */
private[query] final class SourceIndex(val semantics: ProgramSemantics):
  export semantics.{cpg, dialect}

  val types: Types        = Types(semantics.hierarchy, this)
  lazy val calls: Calls   = Calls(this)
  lazy val routes: Routes = Routes(this)

  private val elements   = java.util.IdentityHashMap[AstNode, Element]()
  private val conditions = java.util.IdentityHashMap[AstNode, Condition]()
  private val pools      = mutable.HashMap.empty[String, Pool]

  def at(node: AstNode): Element = Option(elements.get(node)).getOrElse:
    val element = wrapped(node)
    elements.put(node, element)
    element

  /** The element that stands for an expression. */
  def written(expression: AstNode): Element = at(Expressions.written(expression))

  def visibleAt(node: AstNode): Option[Element] = Some(at(node)).filter(it => !it.isInstanceOf[Other] && it.isWritten)

  /** A condition is the one element that shares its node with another. */
  def conditionAt(node: AstNode): Option[Element] =
    val tester = node._conditionIn.collectAll[AstNode].nextOption().orElse:
      node._astIn.collectAll[Call].find(call => call.name == Operators.conditional && call.argument(1) == node)
    tester.map(found => conditions.computeIfAbsent(node, Condition(this, _, at(found))))

  /** The nearest element that a node lies within. A lambda or an anonymous class lies where it is written. */
  def around(node: AstNode): Option[Element] =
    val outer = node match
      case method: Method if isLambda(method) => method._refIn.collectAll[MethodRef].nextOption()
      case decl: TypeDecl if isAnonymous(decl) =>
        decl.astChildren.isMethod.nameExact("<init>").flatMap(_._callIn).collectAll[Call].nextOption()
      case call: Call => Expressions.assignmentBefore(call)
      case _          => None
    outer.orElse(node._astIn.collectAll[AstNode].nextOption()).flatMap: parent =>
      at(parent) match
        case _: Other if conditionAt(parent).isEmpty => around(parent)
        case element                                 => Some(element)

  def pool(name: String): Pool = pools.get(name).getOrElse:
    val pool = Pool(lookUp("kind", members, name)().to(ArraySeq).sorted(using Element.inSourceOrder))
    pools(name) = pool
    pool

  private lazy val files: Map[String, SourceFile] =
    val packages = cpg.namespaceBlock.filterNot(_.name == "<global>").map(block => block.filename -> block.name).toMap
    cpg.file.name.toSeq.distinct.sorted.zipWithIndex
      .map((name, rank) => name -> SourceFile(name.replace('\\', '/'), rank, packages.getOrElse(name, "")))
      .toMap

  def file(name: String): SourceFile = files.getOrElse(name, SourceFile(name, files.size, ""))

  private def visible(kind: String, nodes: => Iterator[AstNode]): (String, () => Iterator[Element]) =
    kind -> (() => nodes.map(at).filter(element => element.kind == kind && element.isWritten))

  private def routines = cpg.method.filterNot(_.isExternal).flatMap(at(_).as[Routine])
  private def classes  = cpg.typeDecl.flatMap(at(_).as[TypeElement]).filter(_.isWritten)

  private val members: Map[String, () => Iterator[Element]] = Map(
    "method" -> (() => routines.filter(_.isWritten)),
    "caller" -> (() => routines.filter(_.hasWrittenBody)),
    "handler" -> (() => routines.filter(_.routes.nonEmpty)),
    "class" -> (() => classes.filter(_.isNamed)),
    "anyClass" -> (() => classes),
    "condition" -> (() => testedNodes.flatMap(conditionAt).filter(_.isWritten)),
    visible("call", cpg.call.filterNot(SourceIndex.isOperator) ++ cpg.methodRef),
    visible("field", cpg.member),
    visible("parameter", cpg.method.filterNot(_.isExternal).parameter),
    visible("variable", cpg.local ++ cpg.method.filter(isLambda).parameter),
    visible("assignment", cpg.call.filter(call => assigns(call.name))),
    visible("reference", cpg.identifier ++ cpg.call.filter(isFieldAccess)),
    visible("literal", cpg.literal),
    visible("annotation", cpg.annotation),
    visible("return", cpg.ret),
    visible("throw", cpg.call.filter(call => SourceIndex.Throws(call.name)) ++ cpg.controlStructure),
    visible("statement", cpg.controlStructure ++ cpg.jumpTarget ++ cpg.modifier.astParent.isBlock),
    visible("catch", cpg.controlStructure),
    visible("operation", cpg.call.filter(call => Operation.Symbols.contains(call.name))),
    visible("import", cpg.imports)
  )

  private def testedNodes =
    cpg.controlStructure.condition ++ cpg.call.nameExact(Operators.conditional).flatMap(_.argument.headOption)

  private def wrapped(node: AstNode): Element = node match
    case call: Call if assigns(call.name)                                     => Assignment(this, call)
    case call: Call if isFieldAccess(call)                                    => Reference(this, call)
    case call: Call if SourceIndex.Throws(call.name)                          => Exit(this, call, "throw")
    case call: Call if Operation.Symbols.contains(call.name)                  => Operation(this, call)
    case call: Call if !SourceIndex.isOperator(call)                          => CallSite(this, call)
    case reference: MethodRef if semantics.calls.makesCall(reference)         => CallSite(this, reference)
    case variable: Identifier                                                 => Reference(this, variable)
    case literal: Literal                                                     => LiteralValue(this, literal)
    case exit: Return                                                         => Exit(this, exit, "return")
    case method: Method if !isLambda(method)                                  => Routine(this, method)
    case decl: TypeDecl if isClass(decl)                                      => TypeElement(this, decl)
    case member: Member                                                       => Field(this, member)
    case parameter: MethodParameterIn                                         => Parameter(this, parameter)
    case local: Local                                                         => Variable(this, local)
    case annotation: Annotation                                               => AnnotationUse(this, annotation)
    case imported: Import                                                     => Imported(this, imported)
    case block: Block if block.astChildren.exists(_.isInstanceOf[Modifier])   => Statement(this, block)
    case label: JumpTarget if label.name == "case" || label.name == "default" => Statement(this, label)
    case structure: ControlStructure =>
      structure.controlStructureType match
        case ControlStructureTypes.CATCH => CatchClause(this, structure)
        case ControlStructureTypes.THROW => Exit(this, structure, "throw")
        case _                           => Statement(this, structure)
    case _ => Other(this, node)

  private lazy val methodNames = cpg.method.fullName.toSet

  /** Frontends also declare a type for each lambda, function and file, and Python one for each metaclass. */
  private def isClass(decl: TypeDecl): Boolean =
    !decl.isExternal && !decl.name.contains('<') && decl.aliasTypeFullName.isEmpty && !methodNames(decl.fullName)

private[query] object SourceIndex:
  private val Throws = Set("<operator>.throw", "<operator>.raise")

  private def isOperator(call: Call): Boolean =
    call.name.startsWith("<operator") && !Expressions.isNewArray(call) || call.name == "assert"
