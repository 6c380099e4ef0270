package lessmore.frontend.java.types

/** A Java type. A wildcard counts as its bound. */
sealed trait Ty:
  /** The erased name, as the graph spells it. */
  def name: String = this match
    case ClassType(info, _) => info.fullName
    case Primitive(keyword) => keyword
    case ArrayOf(element)   => s"${element.name}[]"
    case _: Variable        => erased.name
    case Unknown            => "ANY"

  def erased: Ty = this match
    case ClassType(info, _) => ClassType(info)
    case ArrayOf(element)   => ArrayOf(element.erased)
    case variable: Variable => variable.bounds.head.erased
    case other              => other

  def substitute(bindings: Bindings): Ty = this match
    case _ if bindings.isEmpty      => this
    case ClassType(info, arguments) => ClassType(info, arguments.map(_.substitute(bindings)))
    case ArrayOf(element)           => ArrayOf(element.substitute(bindings))
    case variable: Variable         => bindings.getOrElse(variable.symbol, variable)
    case other                      => other

  /** The classes in which this type's members are looked up. */
  def classes: Seq[ClassType] = this match
    case own: ClassType     => Seq(own)
    case variable: Variable => variable.bounds.flatMap(_.classes)
    case _: ArrayOf         => Seq(Jdk.Object, Jdk.Serializable)
    case _                  => Seq(Jdk.Object)

  def lineage: Seq[ClassType] = classes.flatMap(own => own.info.lineage.map(own.inherit))

  def isA(ancestor: ClassInfo): Boolean = classes.exists(_.info.ancestry(ancestor.identity))

  def seenAs(ancestor: ClassInfo): Option[ClassType] =
    classes.flatMap(own => own.info.lineage.find(_.info.identity == ancestor.identity).map(own.inherit)).headOption

  /** False if a supertype comes from a library, and so may have members that we know nothing of. */
  def isFullyKnown: Boolean = this != Unknown && classes.forall(_.info.isFullyKnown)

  def hasUnknownPart: Boolean = parts.contains(Unknown)

  /** The project's classes that are named in this type, or in the type arguments of its supertypes. */
  def projectClasses: Set[ClassInfo] =
    val supertypes = parts.flatMap(_.lineage).flatMap(_.info.parents)
    val named      = parts ++ supertypes.flatMap(_.arguments).flatMap(_.parts)
    named.map(_.erased).collect { case ClassType(own: SourceClass, _) => own }.toSet

  private def parts: Seq[Ty] = this match
    case ClassType(_, arguments) => this +: arguments.flatMap(_.parts)
    case ArrayOf(element)        => element.parts
    case _                       => Seq(this)

  def inArrays(dimensions: Int): Ty = if dimensions == 0 then this else ArrayOf(this).inArrays(dimensions - 1)

  def boxed: Ty = Jdk.Boxes.getOrElse(this, this)

  def unboxed: Ty = Jdk.Boxes.find(_._2 == erased).fold(this)(_._1)

  /** The nearest type that this one shares with another. */
  def common(other: Ty): Ty = (this, other) match
    case (Unknown | Primitive.Null, _)                   => other
    case (_, Unknown | Primitive.Null)                   => this
    case _ if erased == other.erased                     => this
    case _ if unboxed.isNumber && other.unboxed.isNumber => Primitive.Widening.findLast(Set(unboxed, other.unboxed)).get
    case _ => boxed.lineage.find(shared => other.boxed.isA(shared.info)).getOrElse(Jdk.Object)

  def isNumber: Boolean = Primitive.Widening.contains(this)

/** The type that stands for each type variable, by the variable's name. */
type Bindings = Map[String, Ty]

final case class ClassType(info: ClassInfo, arguments: Seq[Ty] = Nil) extends Ty:
  /** In a raw type, and for a bare `?`, a variable stands for its bound. */
  def bindings: Bindings = info.typeParameters.zipWithIndex.map { (variable, index) =>
    variable.symbol -> arguments.lift(index).filter(_ != Jdk.Object).getOrElse(variable.erased)
  }.toMap

  def inherit(ancestor: ClassType): ClassType =
    if ancestor.arguments.isEmpty then ancestor else ancestor.substitute(bindings).asInstanceOf[ClassType]

final case class Primitive(keyword: String) extends Ty

object Primitive:
  val Void    = Primitive("void")
  val Null    = Primitive("null")
  val Boolean = Primitive("boolean")
  val Char    = Primitive("char")
  val Int     = Primitive("int")

  val Widening: Seq[Ty] = Seq("byte", "short", "char", "int", "long", "float", "double").map(Primitive(_))

final case class ArrayOf(element: Ty) extends Ty

/** The bounds are lazy because they may mention the variable itself. */
final class Variable(val symbol: String, declaredBounds: => Seq[Ty]) extends Ty:
  lazy val bounds: Seq[Ty] = Some(declaredBounds).filter(_.nonEmpty).getOrElse(Seq(Jdk.Object))

/** The type of an expression that depends on a library's declarations. */
case object Unknown extends Ty
