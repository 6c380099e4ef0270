package lessmore.dataflow.solver

import io.shiftleft.codepropertygraph.generated.ModifierTypes
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.{Limits, Program}
import lessmore.semantics.Syntax

import scala.collection.mutable

/** Interns the types of one program. */
private[dataflow] final class ValueTypes(program: Program):
  private val typesByName = java.util.HashMap[String, ValueType]()

  val unknown: ValueType = apply("")

  def apply(name: String): ValueType = typesByName.get(name) match
    case null =>
      val created = ValueType(name, program, this)
      typesByName.put(name, created)
      created
    case existing => existing

/** What the solver asks about a type, computed once. */
private[dataflow] final class ValueType(val name: String, program: Program, types: ValueTypes):
  import program.{dialect, hierarchy, models}

  private val overlapCache = mutable.HashMap.empty[ValueType, Boolean]

  val isProjectType: Boolean = hierarchy.findDeclaration(name).isDefined
  val isUniversal: Boolean   = models.universalTypes(name) || models.markerTypes(name)
  val isArray: Boolean       = name.endsWith("[]")
  val isStandard: Boolean    = !isProjectType && dialect.isStandardLibraryType(name)

  /** Whether the graph tells enough about the type to rule out values. */
  val isEnforced: Boolean = dialect.enforcesDeclaredTypes && !dialect.isRootType(name) &&
    (isProjectType || isArray || isStandard || models.immutableTypes(name))

  val isThirdParty: Boolean = dialect.enforcesDeclaredTypes && !isEnforced && !isUniversal && name.nonEmpty

  /** Whether a number of this type may be a character of a text. */
  val isCodePoint: Boolean = models.codePointTypes(name) || name.isEmpty

  /** Whether the type is a project's class, of which no function is an instance. */
  lazy val isClass: Boolean = isEnforced && isProjectType && hierarchy.isClass(name)

  /** Whether the type is a project's implementation of a standard collection. */
  lazy val isCollection: Boolean = isProjectType && hierarchy.getSupertypes(name).exists(models.collectionTypes)

  lazy val isException: Boolean = hierarchy.isException(name)

  lazy val mayBePlain: Boolean = !isEnforced || dialect.stringType.forall(types(_).isOpaque) && !isProjectType ||
    models.immutableTypes.exists(hierarchy.isSubtype(_, name))

  /** A project's class has elements only if it inherits them from a library's. */
  lazy val mayHaveElements: Boolean = !isEnforced || !isProjectType ||
    hierarchy.getSubtypes(name).flatMap(hierarchy.getSupertypes).exists: supertype =>
      !types(supertype).isProjectType && !models.universalTypes(supertype) && !dialect.isRootType(supertype) &&
        !models.markerTypes(supertype)

  /** Whether an instance of this project type can be held by a value of type `other`. */
  def mayBeInstanceOf(other: ValueType): Boolean = (this eq other) || !other.isEnforced || !isProjectType ||
    overlapCache.getOrElseUpdate(
      other,
      hierarchy.getSubtypes(name).exists: subtype =>
        hierarchy.isSubtype(subtype, other.name) ||
          !other.isProjectType && !other.isArray && !models.immutableTypes(other.name) &&
          hierarchy.getSupertypes(subtype).exists(types(_).isOpaque)
    )

  /** A heavy type has too many subtypes to follow each one apart. */
  def narrows(other: ValueType): Boolean =
    (this ne other) && isProjectType && !other.isHeavy && projectSupertypes.contains(other)

  /** The number of expressions that can hold an instance. */
  lazy val useCount: Int =
    (hierarchy.getSupertypes(name).filterNot(types(_).isUniversal) ++ hierarchy.getSubtypes(name)).distinct.map(types(
      _
    ).ownUseCount).sum

  /** The number of instance fields, inherited ones included. */
  lazy val fieldCount: Int = projectSupertypes.map(_.ownFieldCount).sum.max(1)

  /** The number of instance fields in the whole class hierarchy that the type belongs to. */
  lazy val hierarchyFieldCount: Int =
    projectSupertypes.filter(supertype => hierarchy.isClass(supertype.name)).lastOption
      .fold(0)(root => hierarchy.getSubtypes(root.name).map(types(_).ownFieldCount).sum).max(2)

  /** A class that is passed everywhere and holds much, such as a session or a database. */
  lazy val isHub: Boolean = isHeavy && fieldCount >= Limits.MinHubFields

  /** A class whose fields would be carried along by very many expressions. */
  lazy val isHeavy: Boolean = isProjectType && isEnforced && useCount.toLong * fieldCount > Limits.MaxClassWeight

  private lazy val projectSupertypes = hierarchy.getSupertypes(name).map(types(_)).filter(_.isProjectType)
  private lazy val ownUseCount: Int  = program.cpg.typ.fullNameExact(name).map(_._evalTypeIn.size).sum

  private lazy val ownFieldCount: Int =
    hierarchy.findDeclaration(name).fold(0)(_.member.count(!Syntax.has(_, ModifierTypes.STATIC)))

  /** A library's class whose supertypes the graph lacks. */
  private lazy val isOpaque: Boolean =
    !isProjectType && !dialect.isRootType(name) && hierarchy.getSupertypes(name).sizeIs == 1

  override val hashCode: Int    = name.hashCode
  override def toString: String = name
