package lessmore.frontend.java.types

import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.ObjectCreationExpr
import com.github.javaparser.ast.nodeTypes.{NodeWithExtends, NodeWithImplements}
import lessmore.frontend.java.syntax.*

/** A class of the project. `name` is Joern's: `Outer$Inner` for a member, `Runnable$0` for an anonymous class. */
final class SourceClass(
    val node: ClassNode,
    val name: String,
    val fullName: String,
    val file: SourceFile,
    val outer: Option[SourceClass],
    project: Project
) extends ClassInfo:
  val modifiers: Set[String] = Modifiers.of(node)

  /** This class and those around it, from the inside out. */
  def nesting: List[SourceClass] = this :: outer.fold(Nil)(_.nesting)

  lazy val typeParameters: Seq[Variable] = node.writtenTypeParameters.map(project.variable)

  // Resolving a supertype's name may ask for this class's supertypes in turn; it then sees none.
  // The project resolves them all before any other thread looks.
  private var resolvedParents: Option[Seq[ClassType]] = None

  def parents: Seq[ClassType] = resolvedParents.getOrElse:
    resolvedParents = Some(Nil)
    val written = writtenParents.flatMap(project.resolve(_).classes).filterNot(parent => descendsFromThis(parent.info))
    resolvedParents = Some(impliedSuperclass.toSeq ++ written)
    parents

  private def descendsFromThis(other: ClassInfo): Boolean =
    other == this || other.isInstanceOf[SourceClass] && other.parents.exists(parent => descendsFromThis(parent.info))

  private def extended = node match
    case creation: ObjectCreationExpr    => Seq(creation.getType)
    case declaration: NodeWithExtends[?] => declaration.getExtendedTypes.all
    case _                               => Nil

  private def writtenParents = node match
    case declaration: NodeWithImplements[?] => extended ++ declaration.getImplementedTypes.all
    case _                                  => extended

  private def impliedSuperclass: Option[ClassType] = node match
    case _: EnumDeclaration   => Some(Jdk.named("java.lang.Enum", ClassType(this)))
    case _: RecordDeclaration => Some(Jdk.named("java.lang.Record"))
    case _                    => Option.when(extended.isEmpty)(Jdk.Object)

  lazy val methods: Seq[MethodInfo] = (node.constructors ++ node.methods).map(describe)

  private lazy val methodsByName = (methods ++ enumMethods).groupBy(_.name)

  private def describe(callable: CallableDeclaration[?]): MethodInfo =
    val (name, result) = callable match
      case method: MethodDeclaration => (method.getNameAsString, project.resolve(method.getType))
      case _                         => (Constructor, Primitive.Void)
    val parameters = callable.getParameters.all
    val variables  = callable.getTypeParameters.all.map(project.variable)
    val isVariadic = parameters.exists(_.isVarArgs)
    val types      = parameters.map(project.resolve)
    MethodInfo(this, name, variables, types, result, isVariadic, Modifiers.of(callable), Some(callable))

  private def enumMethods: Seq[MethodInfo] =
    def implied(name: String, result: Ty, parameters: Ty*) =
      MethodInfo(this, name, Nil, parameters, result, isVariadic = false, Set("PUBLIC", "STATIC"))
    if modifiers("ENUM") then Seq(implied("values", ArrayOf(ownType)), implied("valueOf", ownType, Jdk.String)) else Nil

  private lazy val fields = node.fields.map { field =>
    val name = field.getNameAsString
    name -> FieldInfo(this, name, project.resolve(field.getType), Modifiers.isStatic(field), Some(field))
  }.toMap

  def methodNames: Iterable[String]                  = methodsByName.keys
  def declaredMethods(name: String): Seq[MethodInfo] = methodsByName.getOrElse(name, Nil)
  def declaredField(name: String): Option[FieldInfo] = fields.get(name)
  def declaredClass(name: String): Option[ClassInfo] = project.declaredIn(node, name)
