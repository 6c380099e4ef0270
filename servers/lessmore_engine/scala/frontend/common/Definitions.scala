package lessmore.frontend.common

import io.joern.dataflowengineoss.queryengine.AccessPathUsage.toTrackedBaseAndAccessPathSimple
import io.shiftleft.codepropertygraph.generated.Operators.*
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.accesspath.MatchResult
import io.shiftleft.semanticcpg.language.*
import io.shiftleft.semanticcpg.utils.MemberAccess.{isFieldAccess, isGenericMemberAccessName}

import java.util.BitSet
import scala.collection.mutable

/** The reaching definitions of one method, by Joern's rules: a parameter defines itself, a call defines itself and
  * its arguments, and two nodes are the same variable if their text is the same.
  */
private final class Definitions(method: Method):
  private val Containers   = Set(fieldAccess, indexAccess, indirectIndexAccess, indirectFieldAccess)
  private val Indirections = Set(addressOf, indirection)

  private val inputs  = method.parameter.toSeq.sortBy(_.index)
  private val outputs = inputs.flatMap(_.asOutput)
  private val body    = method.reversePostOrder.drop(1).toSeq
  private val calls   = method._callViaContainsOut.toSeq

  /** In the order of execution, as far as loops allow. */
  val reachable: Seq[CfgNode] = (method +: inputs) ++ body ++ outputs :+ method.methodReturn

  /** Undeclared names that occur just once. Nothing can use them, so they lead straight to the exit. */
  val lone: Set[CfgNode] =
    val known = (inputs.iterator.name ++ method.local.name ++ method._returnViaContainsOut.ast.isIdentifier.name).toSet
    val undeclared = calls.flatMap(_.argument).collect { case name: Identifier if !known(name.name) => name }
    undeclared.groupBy(_.name).values.filter(_.size == 1).flatten.toSet

  val madeBy: Map[CfgNode, Seq[CfgNode]] =
    def defined(call: Call): Seq[CfgNode] =
      call +: call.argument.filter(argument => argument.isCall || argument.isIdentifier && !lone(argument)).toSeq
    val ofCalls = calls.filterNot(call => isFieldAccess(call.name)).map(call => call -> defined(call))
    (inputs.map(input => input -> Seq(input)) ++ ofCalls).toMap[CfgNode, Seq[CfgNode]].withDefaultValue(Nil)

  private val numbered = (inputs ++ calls).flatMap(madeBy).distinct.toArray
  private val numbers  = numbered.iterator.zipWithIndex.toMap

  /** The definitions that have each key. */
  private def index(keys: CfgNode => IterableOnce[Any]): Any => BitSet =
    val sets = mutable.HashMap.empty[Any, BitSet]
    for number <- numbered.indices; key <- keys(numbered(number)) do sets.getOrElseUpdate(key, BitSet()).set(number)
    sets.getOrElse(_, BitSet())

  private val variablesNamed = index(node => Option.unless(node.isCall)(text(node)))
  private val callsWritten   = index(node => Option.when(node.isCall)(node.code))

  private val fieldsOf = index:
    case access: Call if access.name == fieldAccess => access.ast.isIdentifier.name
    case _                                          => Nil

  private val readAs = index:
    case call: Call if Indirections(call.name) => call.argumentOption(1).map(_.code)
    case node                                  => text(node) +: container(node).toSeq

  private val accessPaths = calls.filter(call => isGenericMemberAccessName(call.name)).map { access =>
    (access: CfgNode) -> toTrackedBaseAndAccessPathSimple(access)
  }.toMap

  private val accessesOf = index(accessPaths.get(_).map(_._1))

  private val before = solve()

  def reaching(node: CfgNode): Iterator[CfgNode] = members(before.getOrElse(node, BitSet()))

  /** The definitions that reach `at` and that `use` reads: the same variable, its container, a part, or an alias. */
  def usedBy(use: CfgNode, at: CfgNode): Iterator[CfgNode] =
    val found = union(Seq(readAs(text(use))) ++ container(use).map(variablesNamed))
    for (base, path) <- accessPaths.get(use); other <- members(accessesOf(base)) do
      if path.matchAndDiff(accessPaths(other)._2.elements)._1 == MatchResult.EXACT_MATCH then found.set(numbers(other))
    found.and(before.getOrElse(at, BitSet()))
    members(found)

  private def text(node: CfgNode): String = node match
    case identifier: Identifier     => identifier.name
    case input: MethodParameterIn   => input.name
    case output: MethodParameterOut => output.name
    case other                      => other.code

  private def container(node: CfgNode): Option[String] = node match
    case access: Call if Containers(access.name) => access.argument.nextOption().map(text)
    case _                                       => None

  private def members(set: BitSet): Iterator[CfgNode] =
    Iterator.iterate(set.nextSetBit(0))(last => set.nextSetBit(last + 1)).takeWhile(_ >= 0).map(numbered)

  private def union(sets: Iterable[BitSet]): BitSet =
    val all = BitSet()
    sets.foreach(all.or)
    all

  private def killedBy(node: CfgNode): BitSet = node match
    case call: Call if !isGenericMemberAccessName(call.name) =>
      union(madeBy(call).flatMap: made =>
        if made.isCall then Seq(callsWritten(made.code)) else Seq(variablesNamed(text(made)), fieldsOf(text(made))))
    case _ => BitSet()

  /** Parameters come in before the body, and go out after it. */
  private def predecessors: Seq[Seq[CfgNode]] =
    val entry = inputs.lastOption.getOrElse(method)
    def inGraph(node: CfgNode) =
      node._cfgIn.collectAll[CfgNode].map(last => if last == method then entry else last).toSeq
    val firstAfterBody = 1 + inputs.size + body.size
    reachable.zip(method +: reachable).zipWithIndex.map:
      case (_, `firstAfterBody`)                     => inGraph(method.methodReturn)
      case ((node: (Expression | JumpTarget), _), _) => inGraph(node)
      case ((_, previous), _)                        => Seq(previous)

  private def solve(): collection.Map[CfgNode, BitSet] =
    val (before, after) = (mutable.HashMap.empty[CfgNode, BitSet], mutable.HashMap.empty[CfgNode, BitSet])
    val steps           = reachable.zip(predecessors)
    def pass(): Boolean = steps.count { (node, previous) =>
      val incoming = previous.flatMap(after.get) match
        case Seq(only) => only // shared, since no set changes once it is stored
        case several   => union(several)
      val changed = !before.put(node, incoming).contains(incoming)
      if changed then after(node) = if madeBy(node).isEmpty then incoming else transfer(node, incoming)
      changed
    } > 0
    while pass() do ()
    before

  private def transfer(node: CfgNode, incoming: BitSet): BitSet =
    val outgoing = union(Seq(incoming))
    outgoing.andNot(killedBy(node))
    madeBy(node).foreach(made => outgoing.set(numbers(made)))
    outgoing
