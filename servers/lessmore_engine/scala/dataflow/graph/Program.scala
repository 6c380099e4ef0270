package lessmore.dataflow.graph

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.ProgramSemantics
import lessmore.semantics.Syntax.*

import scala.collection.mutable
import scala.util.chaining.*

/** A graph's methods as value-flow graphs, each lowered when it is first needed, and the links among them. */
final class Program(semantics: ProgramSemantics, lower: (Program, MethodFlowGraph) => Unit):
  export semantics.{calls, constants, cpg, dialect, hierarchy, models, scopes}

  private val serials        = Iterator.from(0)
  private val bodies         = mutable.HashMap.empty[AstNode, MethodFlowGraph]
  private val keyParameters  = KeyParameters(semantics)
  private val keyedBodies    = mutable.HashMap.empty[(Method, ConstantKey), MethodFlowGraph]
  private val callSites      = mutable.HashMap.empty[MethodFlowGraph, Seq[CallSite]]
  private val sitesByNode    = mutable.HashMap.empty[AstNode, Seq[CallSite]]
  private val creationSites  = mutable.HashMap.empty[MethodFlowGraph, Seq[Vertex]]
  private val accessesByName = mutable.HashMap.empty[String, Seq[(Option[Member], Option[Method])]]
  private val fieldEdges     = mutable.HashMap.empty[Label, (Seq[Edge], Seq[Edge])]

  /** The vertex of every cell, the fact through which a shared field's writers reach its readers. */
  lazy val cell: Vertex = MethodFlowGraph(cpg.method.next(), serials).statics

  /** The body of a method, or of a method reference that makes a call of its own. */
  def body(node: AstNode): MethodFlowGraph =
    bodies.getOrElseUpdate(node, MethodFlowGraph(node, serials).tap(lower(this, _)))

  /** The body that a call runs: the method's copy for the constant key that the call passes, if there is one. */
  def selectBody(site: CallSite, callee: AstNode): MethodFlowGraph = callee match
    case method: Method if site.constantKeys.nonEmpty =>
      site.constantKeys.find(keyParameters.getKeys(method).contains).fold(body(method))(getKeyedBody(method, _))
    case _ => body(callee)

  private def getKeyedBody(method: Method, key: ConstantKey): MethodFlowGraph =
    keyedBodies.getOrElseUpdate((method, key), MethodFlowGraph(method, serials, Some(key)).tap(lower(this, _)))

  /** With `lowering` off, only the bodies that exist already. */
  private def getBodies(home: AstNode, lowering: Boolean = true): Seq[MethodFlowGraph] =
    val copies = home match
      case method: Method if lowering => keyParameters.getKeys(method).map(getKeyedBody(method, _))
      case method: Method if keyedBodies.nonEmpty =>
        keyParameters.getKeys(method).flatMap(key => keyedBodies.get((method, key)))
      case _ => Nil
    (if lowering then Some(body(home)) else bodies.get(home)) ++: copies

  /** The vertices of a node. With `lowering` off, only those that exist already. */
  def vertices(node: AstNode, lowering: Boolean = true): Seq[Vertex] = node match
    case member: Member => hierarchy.getAccesses(member).flatMap(vertices(_, lowering))
    case _              => home(node).toSeq.flatMap(getBodies(_, lowering)).flatMap(_.verticesOf(node))

  /** The calls that name a body as a candidate. */
  def callers(callee: MethodFlowGraph): Seq[CallSite] =
    callSites.getOrElseUpdate(callee, getCallSites(callee.node).filter(selectBody(_, callee.node) eq callee))

  /** The function values and objects through which a body can be called without being named. */
  def creations(callee: MethodFlowGraph): Seq[Vertex] =
    creationSites.getOrElseUpdate(callee, findCreations(callee.node))

  /** The loads and stores of a field or static field, in all the bodies. */
  def loads(field: Label): Seq[Edge]  = uses(field)._1
  def stores(field: Label): Seq[Edge] = uses(field)._2

  private def uses(field: Label) =
    fieldEdges.getOrElseUpdate(field, findUses(field).partition(_.step.isInstanceOf[Step.Load]))

  private def home(node: AstNode): Option[AstNode] = node match
    case reference: MethodRef if calls.makesCall(reference) => Some(reference)
    case _                                                  => enclosingMethod(node)

  private def getCallSites(callee: AstNode) = sitesByNode.getOrElseUpdate(callee, findCallers(callee))

  private def findCallers(callee: AstNode): Seq[CallSite] = callee match
    case method: Method =>
      val mentions = calls.getCallsTo(method) ++ calls.getImplicitUses(method) ++ references(method)
      lowered(mentions.flatMap(home)).flatMap(_.sites).filter(_.candidates.exists(_ eq method))
    case _ => Nil

  private def findCreations(callee: AstNode): Seq[Vertex] =
    val (classes, mentions) = callee match
      case method: Method =>
        val offering = calls.getInheritingTypes(method).filter(calls.getCallbacks(_).contains(method))
        (offering, references(method).filterNot(calls.makesCall) ++ offering.flatMap(allocations.getOrElse(_, Nil)))
      case reference => (Nil, Seq(reference))
    val origins = Origin.Function(callee) +: classes.map(Origin.Allocated(_))
    lowered(mentions.flatMap(enclosingMethod)).flatMap(_.created).filter(_.origin.exists(origins.contains))

  private def findUses(field: Label): Seq[Edge] =
    val methods = field match
      case Label.Field(name, owner) => methodsAccessing(name, owner)
      case Label.Static(name, owner) if dialect.hasStaticFields =>
        methodsAccessing(name, owner) ++ methodsListing(owner)
      case Label.Static(name, _) => scopes.getMethodsUsing(name)
      case _                     => Nil
    lowered(methods).flatMap(_.accesses).collect { case (label, edge) if isSame(label, field) => edge }

  private def isSame(label: Label, field: Label) = (label, field) match
    case (Label.Field(name, owner), Label.Field(other, itsOwner)) =>
      name == other && hierarchy.mayOverlap(owner, itsOwner)
    case (_: Label.Static, _: Label.Static) => label.reads(field)
    case _                                  => false

  private def methodsAccessing(name: String, owner: String): Seq[Method] =
    def groupAccesses =
      hierarchy.getAccesses(name).map(access => hierarchy.resolveField(access) -> enclosingMethod(access)).distinct
    accessesByName.getOrElseUpdate(name, groupAccesses).collect:
      case (field, Some(method)) if field.forall(member => hierarchy.mayOverlap(member.typeDecl.fullName, owner)) =>
        method

  /** The methods that read an enum's constants without naming them. */
  private def methodsListing(owner: String): Seq[Method] =
    val names    = (dialect.enumListMethods ++ dialect.enumLookupMethods).toSeq
    val listings = if hierarchy.isEnum(owner) then cpg.call.nameExact(names*).toSeq else Nil
    listings.filter(_.methodFullName.startsWith(owner)).flatMap(enclosingMethod)

  // Node ids differ from one import to the next, and paths must not.
  private def lowered(homes: Seq[AstNode]): Seq[MethodFlowGraph] = homes.distinct.sortBy(position).flatMap(getBodies(_))

  private def position(home: AstNode): (String, Int, Int) = home match
    case method: Method => (method.fullName, 0, 0)
    case other =>
      (enclosingMethod(other).fold("")(_.fullName), other.lineNumber.getOrElse(0), other.columnNumber.getOrElse(0))

  private lazy val allocations: Map[String, Seq[Call]] = cpg.call.nameExact(Operators.alloc).toSeq.groupBy(typeOf)
