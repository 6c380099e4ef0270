package lessmore.dataflow.solver

import io.shiftleft.codepropertygraph.generated.ModifierTypes
import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.{Label, Limits, Program}
import lessmore.semantics.Syntax

import scala.collection.mutable

/** How the taint under an access path is followed. */
private[dataflow] enum Tracking:
  /** With the object that holds it, which keeps objects apart. */
  case Exact

  /** To every read of the path's first field, on any object. */
  case Merged
  case Dropped

/** The rules that bound the heap. They depend on the program alone, never on a query. */
private[dataflow] final class HeapAbstraction(program: Program, val types: ValueTypes):
  import program.hierarchy

  private val stateCache = mutable.HashMap.empty[Label.Field, Boolean]

  def classifyPath(labels: List[Label]): Tracking = labels match
    // From an inner object to its outer one and back again leads nowhere new.
    case head :: rest if head.isOuter && rest.contains(head) => Tracking.Dropped
    case _ if !program.dialect.enforcesDeclaredTypes && labels.count(!_.isHidden) > Limits.MaxUntypedPathLength =>
      Tracking.Dropped
    case _ if labels.count(_.isOfFunction) > Limits.MaxFunctionsInPath                         => Tracking.Dropped
    case head :: rest if isGenericStorage(head) && (rest.exists(_.isField) || rest.sizeIs > 1) => Tracking.Dropped
    case _ :: (field: Label.Field) :: rest if isOpaque(field) && rest.exists(_.isField)        => Tracking.Dropped
    case _ :: _ :: (field: Label.Field) :: _ :: _ if isOpaque(field)                           => Tracking.Dropped
    case (field: Label.Field) :: rest if exceedsWeight(field, rest) =>
      if rest.count(_.isField) > 1 then Tracking.Dropped else Tracking.Merged
    case _ if labels.sizeIs > Limits.MaxAccessPathLength                         => Tracking.Dropped
    case _ if labels.count(_.isInstanceOf[Label.Field]) > Limits.MaxFieldsInPath => Tracking.Dropped
    case _                                                                       => Tracking.Exact

  /** A small class that is used everywhere, such as a value or a buffer, has too many instances to be merged. */
  def carriesTextOnly(label: Label): Boolean = label match
    case Label.Field(_, owner) => types(owner).isHeavy && !types(owner).isHub || isGenericStorage(label)
    case _                     => false

  /** A hand-written cache, with an entry class of its own, returns what the same call would compute without it. */
  def isCacheEntry(path: AccessPath): Boolean =
    def isCache(name: String, owner: String, entryClass: String) =
      name.toLowerCase.contains("cache") && entryClass.startsWith(owner + "$")
    path.labels match
      case Label.Field(name, owner) :: Label.Element :: Label.Field(_, entryClass) :: _ =>
        isCache(name, owner, entryClass)
      case Label.Static(name, owner) :: Label.Element :: Label.Field(_, entryClass) :: _ =>
        isCache(name, owner, entryClass)
      case _ => false

  /** Whether the path starts with a field that is an array of characters or numbers. */
  def isBuffer(path: AccessPath): Boolean = path.labels match
    case (field: Label.Field) :: _ =>
      val typeName = hierarchy.findField(field.owner, field.name).fold("")(Syntax.typeOf)
      typeName.endsWith("[]") && program.models.immutableTypes(typeName.stripSuffix("[]")) &&
      !program.dialect.stringType.contains(typeName.stripSuffix("[]"))
    case _ => false

  /** A third-party object, such as a request or a message, can hold anything, including the objects that hold it. */
  private def isOpaque(field: Label.Field): Boolean =
    types(field.owner).isEnforced && getElementType(field).isThirdParty

  /** A field of a widely used class that can hold anything. It would mix all the objects that are stored in it. */
  private def isGenericStorage(label: Label): Boolean = label match
    case field: Label.Field =>
      val owner = types(field.owner)
      program.models.universalTypes(getElementType(field).name) &&
      owner.useCount.toLong * owner.fieldCount * Limits.OpenFieldWeight > Limits.MaxClassWeight
    case _ => false

  /** Whether a field of a wholly tainted object refers to the program's infrastructure, and not to the object's data. */
  def holdsInternalState(field: Label.Field): Boolean =
    stateCache.getOrElseUpdate(field, types(field.owner).isEnforced && !isProperty(field))

  /** The weight estimates how many facts the paths of this shape would add. */
  private def exceedsWeight(head: Label.Field, rest: List[Label]): Boolean =
    val owner = types(head.owner)
    if !owner.isEnforced then
      // Without types, the number of accesses by name is all that tells how far a field's object travels.
      val accessCounts = (head :: rest).collect { case Label.Field(name, _) => hierarchy.getAccesses(name).size.max(4) }
      rest.exists(_.isInstanceOf[Label.Output]) || accessCounts.map(_.toDouble).product > Limits.MaxUntypedPathWeight
    else
      val holders = (head :: rest).take(rest.lastIndexWhere(_.isField) + 1)
      val openCount = holders.count(PartialFunction.cond(_) { case field: Label.Field =>
        !getElementType(field).isProjectType
      })
      val branching = rest.map:
        case Label.Field(_, owner) => types(owner).hierarchyFieldCount.toDouble
        case _: Label.Output       => Double.PositiveInfinity
        case _                     => 1.0
      val weight =
        owner.useCount.toDouble * owner.fieldCount * branching.product * math.pow(Limits.OpenFieldWeight, openCount)
      owner.isHub || branching.product > 1 && weight > Limits.MaxPathWeight

  private def getElementType(field: Label.Field): ValueType =
    types(hierarchy.findField(field.owner, field.name).fold("")(Syntax.typeOf(_).replace("[]", "")))

  /** A hub's getters hand out its collaborators, unless a framework can also fill them from a request. */
  private def isProperty(field: Label.Field): Boolean = hierarchy.findField(field.owner, field.name).forall: member =>
    def isPublic(node: AstNode)   = Syntax.has(node, ModifierTypes.PUBLIC)
    def hasMethod(names: String*) = member.typeDecl.method.nameExact(names*).exists(isPublic)
    hasMethod(s"set${field.name.capitalize}") ||
    !types(field.owner).isHeavy && (isPublic(member) || hasMethod(s"get${field.name.capitalize}", field.name))
