package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

import scala.collection.mutable

/** The subtype relation of a graph, and the lookup of inherited members. Types are identified by their full names. */
final class TypeHierarchy(cpg: Cpg, dialect: Dialect):
  private val isClassCache     = mutable.HashMap.empty[String, Boolean]
  private val supertypeCache   = mutable.HashMap.empty[String, Seq[String]]
  private val declarationCache = mutable.HashMap.empty[String, Option[TypeDecl]]
  private val fieldCache       = mutable.HashMap.empty[(String, String), Option[Member]]

  /** All the declarations of a type, including the stubs of external types. */
  def getDeclarations(typeName: String): Seq[TypeDecl] = declarationsByName.getOrElse(typeName, Nil)

  /** The project's own declaration of a type. */
  def findDeclaration(typeName: String): Option[TypeDecl] =
    declarationCache.getOrElseUpdate(typeName, getDeclarations(typeName).find(!_.isExternal))

  /** Whether a type is one of the project's classes, and so not an interface. */
  def isClass(typeName: String): Boolean = isClassCache.getOrElseUpdate(
    typeName,
    findDeclaration(typeName).exists(_.method.nameExact(Syntax.Constructor).nonEmpty)
  )

  def getDirectSupertypes(typeName: String): Seq[String] = getDeclarations(typeName).flatMap(_.inheritsFromTypeFullName)

  /** The type itself, and then its known supertypes in breadth-first order. */
  def getSupertypes(typeName: String): Seq[String] = supertypeCache.getOrElseUpdate(
    typeName, {
      val visited = mutable.LinkedHashSet(typeName)
      val queue   = mutable.Queue(typeName)
      while queue.nonEmpty do queue ++= getDirectSupertypes(queue.dequeue()).filter(visited.add)
      visited.toSeq
    }
  )

  /** The project's types that are `typeName` or extend it; `typeName` alone if there are none. */
  def getSubtypes(typeName: String): Seq[String] = subtypesByName.getOrElse(typeName, Seq(typeName))

  def isSubtype(typeName: String, supertype: String): Boolean = getSupertypes(typeName).contains(supertype)

  def isEnum(typeName: String): Boolean = dialect.enumBaseType.exists(isSubtype(typeName, _))

  /** False also for an exception class whose supertypes the graph lacks. */
  def isException(typeName: String): Boolean = dialect.exceptionBaseType.exists(isSubtype(typeName, _))

  /** Whether one object can have both types, by single inheritance. An unknown (empty) type overlaps any. */
  def mayOverlap(first: String, second: String): Boolean =
    first.isEmpty || second.isEmpty || isSubtype(first, second) || isSubtype(second, first)

  /** The project's method without parameters that a type declares or inherits. */
  def findNullaryMethod(typeName: String, name: String): Option[Method] =
    getInheritedDeclarations(typeName).flatMap(_.method.nameExact(name)).find(_.parameter.size == 1)

  /** The project's field that a type declares or inherits. */
  def findField(typeName: String, name: String): Option[Member] = fieldCache.getOrElseUpdate(
    (typeName, name),
    getInheritedDeclarations(typeName).flatMap(_.member.nameExact(name)).nextOption()
  )

  /** The field that `access` reads or writes, if the type of its base is known. */
  def resolveField(access: Call): Option[Member] = access match
    case Syntax.FieldAccess(base, name) => findField(Syntax.typeOf(base).stripSuffix("*"), name)
    case _                              => None

  /** Every read and write of any field with this name. */
  def getAccesses(fieldName: String): Seq[Call] = accessesByName.getOrElse(fieldName, Nil)

  /** Every read and write that may refer to `field`. */
  def getAccesses(field: Member): Seq[Call] = getAccesses(field.name).filter(mayAccess(_, field))

  /** Whether `access`, which must have the name of `field`, may refer to it. */
  def mayAccess(access: Call, field: Member): Boolean =
    resolveField(access).fold(access.argumentOption(1).forall(base => isUntyped(Syntax.typeOf(base))))(_ == field)

  private def getInheritedDeclarations(typeName: String) = getSupertypes(typeName).iterator.flatMap(findDeclaration)

  private def isUntyped(typeName: String) = typeName.isEmpty || dialect.isRootType(typeName)

  private lazy val declarationsByName: Map[String, Seq[TypeDecl]] = cpg.typeDecl.toSeq.groupBy(_.fullName)

  private lazy val subtypesByName: Map[String, Seq[String]] =
    val projectTypes = cpg.typeDecl.internal.fullName.toSeq.distinct
    projectTypes.flatMap(name => getSupertypes(name).map(_ -> name)).groupMap(_._1)(_._2)

  private lazy val accessesByName: Map[String, Seq[Call]] =
    cpg.fieldIdentifier.toSeq.groupBy(_.canonicalName).map: (name, identifiers) =>
      name -> identifiers.flatMap(Syntax.parent).collect { case access: Call => access }
