package lessmore.dataflow.solver

import lessmore.dataflow.graph.{Limits, Vertex}

import scala.collection.mutable
import scala.util.hashing.MurmurHash3.{finalizeHash, mix}

/** The exploded supergraph, as far as it has been built. A fact says that a vertex has a taint in a call context.
  *
  * Facts and edges are integer ids into parallel arrays, as there are millions of each.
  */
private[dataflow] final class FactGraph:
  import FactGraph.*

  private val contexts = mutable.ArrayBuffer.empty[CallContext]
  private val vertices = mutable.ArrayBuffer.empty[Vertex]
  private val taints   = mutable.ArrayBuffer.empty[Taint]

  // Linked lists: the edges of each fact, and the facts of each vertex by its serial number.
  private val firstOutgoing, firstIncoming, nextOutgoing, nextIncoming = IntBuffer()
  private val firstAtVertex, nextAtVertex                              = IntBuffer()
  private val sources, targets, kinds                                  = IntBuffer()

  private val entries, exits = IntBuffer()

  /** Open addressing. A slot holds a fact's hash in its high half, and its id plus one in its low half. */
  private var table = new Array[Long](1024)

  def factCount: Int = vertices.size
  def edgeCount: Int = sources.size

  def getContext(fact: Int): CallContext = contexts(fact)
  def getVertex(fact: Int): Vertex       = vertices(fact)
  def getTaint(fact: Int): Taint         = taints(fact)

  def getSource(edge: Int): Int = sources(edge)
  def getTarget(edge: Int): Int = targets(edge)

  /** `Step`, `Call`, `Jump`, `Merged`, `Shared`, or for a summary edge the id of its summary, which is never negative. */
  def getKind(edge: Int): Int = kinds(edge)

  /** A summary says that the entry fact of a method leads to one of its exit facts. */
  def getEntry(summary: Int): Int = entries(summary)
  def getExit(summary: Int): Int  = exits(summary)

  def addSummary(entry: Int, exit: Int): Int =
    entries.append(entry)
    exits.append(exit)
    exits.size - 1

  def getFirstOutgoing(fact: Int): Int = firstOutgoing(fact)
  def getNextOutgoing(edge: Int): Int  = nextOutgoing(edge)
  def getFirstIncoming(fact: Int): Int = firstIncoming(fact)
  def getNextIncoming(edge: Int): Int  = nextIncoming(edge)

  inline def forEachEdge(fact: Int, isForward: Boolean)(inline visit: Int => Unit): Unit =
    var edge = if isForward then getFirstOutgoing(fact) else getFirstIncoming(fact)
    while edge != None do
      visit(edge)
      edge = if isForward then getNextOutgoing(edge) else getNextIncoming(edge)

  def getFactsAt(vertex: Vertex): Iterator[Int] =
    val first = if vertex.serial < firstAtVertex.size then firstAtVertex(vertex.serial) else None
    Iterator.iterate(first)(nextAtVertex(_)).takeWhile(_ != None)

  /** Returns the id of the fact, which is `factCount` if it is new. */
  def internFact(context: CallContext, vertex: Vertex, taint: Taint): Int =
    val hash = finalizeHash(mix(mix(context.id, vertex.serial), taint.hashCode), 0)
    var slot = hash & (table.length - 1)
    while table(slot) != 0 do
      val fact = table(slot).toInt - 1
      if (table(slot) >>> 32).toInt == hash && (vertices(fact) eq vertex) && (contexts(fact) eq context) &&
        taints(fact) == taint
      then return fact
      slot = (slot + 1) & (table.length - 1)
    val fact = addFact(context, vertex, taint)
    table(slot) = hash.toLong << 32 | fact + 1
    while firstAtVertex.size <= vertex.serial do firstAtVertex.append(None)
    nextAtVertex(fact) = firstAtVertex(vertex.serial)
    firstAtVertex(vertex.serial) = fact
    if factCount > table.length / 4 * 3 then growTable()
    fact

  /** Adds a fact that neither `internFact` nor `getFactsAt` will find. */
  def addFact(context: CallContext, vertex: Vertex, taint: Taint): Int =
    contexts += context
    vertices += vertex
    taints += taint
    firstOutgoing.append(None)
    firstIncoming.append(None)
    nextAtVertex.append(None)
    factCount - 1

  def addEdge(source: Int, target: Int, kind: Int): Unit =
    nextOutgoing.append(firstOutgoing(source))
    nextIncoming.append(firstIncoming(target))
    firstOutgoing(source) = edgeCount
    firstIncoming(target) = edgeCount
    sources.append(source)
    targets.append(target)
    kinds.append(kind)

  private def growTable(): Unit =
    val previous = table
    table = new Array(2 * previous.length)
    var index = 0
    while index < previous.length do
      if previous(index) != 0 then
        var slot = (previous(index) >>> 32).toInt & (table.length - 1)
        while table(slot) != 0 do slot = (slot + 1) & (table.length - 1)
        table(slot) = previous(index)
      index += 1

private[dataflow] object FactGraph:
  /** No fact, or no edge. */
  final val None = -1

  /** An edge within one method and context. */
  final val Step = -1

  /** An edge from an argument to the entry of the callee's context. Only summary edges lead back. */
  final val Call = -2

  /** An edge that needs no matching call: a return to any caller, or one into or out of a cell. */
  final val Jump = -3

  /** An edge into the cell of a merged field, from which the taint goes on to the reads on the receiver. */
  final val Merged = -4

  /** An edge to something that may be another object or another call, such as an element of a static map. */
  final val Shared = -5

  /** What an edge of this kind adds to the sharing cost of a flow. */
  def getCost(kind: Int): Int =
    if kind > Merged then 0 else if kind == Merged then Limits.MergedStepCost else Limits.SharedStepCost
