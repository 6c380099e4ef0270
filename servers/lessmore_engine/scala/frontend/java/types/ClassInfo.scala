package lessmore.frontend.java.types

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.VariableDeclarator

import scala.collection.concurrent.TrieMap

final class FieldInfo(
    val owner: ClassInfo,
    val name: String,
    val typ: Ty,
    val isStatic: Boolean,
    val node: Option[VariableDeclarator] = None
)

/** A method or, under the name `<init>`, a constructor. Modifiers are in upper case. */
final class MethodInfo(
    val owner: ClassInfo,
    val name: String,
    val typeParameters: Seq[Variable],
    val parameters: Seq[Ty],
    val result: Ty,
    val isVariadic: Boolean,
    val modifiers: Set[String],
    val node: Option[Node] = None
):
  def isStatic: Boolean = modifiers("STATIC")

  lazy val signature: String = parameters.map(_.name).mkString(s"${result.name}(", ",", ")")

  def accepts(arity: Int): Boolean = arity == parameters.size || isVariadic && arity >= parameters.size - 1

  /** The type of the parameter at a position, where variable arguments are passed one by one. */
  def spreadParameter(position: Int): Ty = parameters.lastOption match
    case Some(ArrayOf(element)) if isVariadic && position >= parameters.size - 1 => element
    case _                                                                       => parameter(position)

  def parameter(position: Int): Ty = parameters.lift(position).getOrElse(Unknown)

/** A method as a member of `holder`, which supplies the type arguments of the declaring class. */
final case class Member(method: MethodInfo, holder: ClassType):
  def bindings: Bindings = holder.bindings -- method.typeParameters.map(_.symbol)

/** A class of the project, of the JDK, or of a library of which only the name is known. */
abstract class ClassInfo:
  def fullName: String
  def typeParameters: Seq[Variable]

  /** The superclass, then the interfaces. */
  def parents: Seq[ClassType]
  def modifiers: Set[String]
  def methodNames: Iterable[String]
  def declaredMethods(name: String): Seq[MethodInfo]
  def declaredField(name: String): Option[FieldInfo]
  def declaredClass(name: String): Option[ClassInfo]

  /** What two mentions of one class have in common. */
  def identity: Any = this

  def ownType: ClassType = ClassType(this, typeParameters)

  def memberClass(name: String): Option[ClassInfo] =
    declaredClass(name).orElse(parents.iterator.flatMap(_.info.memberClass(name)).nextOption())

  /** This class and all its supertypes, each before its own supertypes. */
  lazy val lineage: Seq[ClassType] =
    ownType +: parents.flatMap(parent => parent.info.lineage.map(parent.inherit)).reverse.distinctBy(_.info).reverse

  lazy val ancestry: Set[Any] = lineage.map(_.info.identity).toSet

  lazy val isFullyKnown: Boolean = !lineage.exists(_.info.isInstanceOf[LibraryClass])

  private val overloadsByName = TrieMap.empty[String, Seq[Seq[Member]]]

  /** For each overload, the method that this class has, followed by those that it overrides. */
  def overloads(name: String): Seq[Seq[Member]] = overloadsByName.getOrElseUpdate(name, findOverloads(name))

  private def findOverloads(name: String): Seq[Seq[Member]] =
    val members =
      for
        holder <- if name == Constructor then lineage.take(1) else lineage
        method <- holder.info.declaredMethods(name) if holder.info == this || !method.modifiers("PRIVATE")
      yield Member(method, holder)
    def identity(typ: Ty): Any = typ.erased match
      case ClassType(info, _) => info.identity
      case ArrayOf(element)   => Seq(identity(element))
      case other              => other
    def shape(member: Member) = member.method.parameters.map(typ => identity(typ.substitute(member.bindings)))
    members.groupBy(shape).values.toSeq.sortBy(group => members.indexOf(group.head))

  /** The one abstract method of an interface that a lambda can implement. */
  lazy val functionalMethod: Option[Member] =
    val names = if modifiers("INTERFACE") then lineage.flatMap(_.info.methodNames).distinct else Nil
    val unimplemented = names.flatMap(overloads).collect:
      case group if group.head.method.modifiers("ABSTRACT") && group.last.holder != Jdk.Object => group.head
    unimplemented.headOption.filter(_ => unimplemented.size == 1)

/** Named in full if an import says where it is from, and otherwise as written. */
final case class LibraryClass(fullName: String) extends ClassInfo:
  override val identity: Any = fullName.split('.').last

  def typeParameters: Seq[Variable]                  = Nil
  def parents: Seq[ClassType]                        = Seq(Jdk.Object)
  def modifiers: Set[String]                         = Set.empty
  def methodNames: Iterable[String]                  = Nil
  def declaredMethods(name: String): Seq[MethodInfo] = Nil
  def declaredField(name: String): Option[FieldInfo] = None
  def declaredClass(name: String): Option[ClassInfo] = None

val Constructor: String = io.joern.x2cpg.Defines.ConstructorMethodName
