package lessmore.dataflow.solver

import lessmore.dataflow.graph.MethodFlowGraph

import scala.collection.immutable.BitSet
import scala.collection.mutable

/** For each fact, the exits of its method that it leads to along the edges that are passable.
  *
  * Exits are numbered within their method, and the facts along a chain share one immutable set.
  */
private[dataflow] final class ExitSets(graph: FactGraph, isPassable: Int => Boolean):
  private var sets        = Array.empty[BitSet]
  private val exitsByBody = mutable.HashMap.empty[MethodFlowGraph, IntBuffer]
  private val changed     = FactQueue()

  def hasUnprocessed: Boolean = !changed.isEmpty

  def get(fact: Int): BitSet = if fact < sets.length && sets(fact) != null then sets(fact) else BitSet.empty

  /** The fact that has this number among the exits of the method of `fact`. */
  def getExit(fact: Int, number: Int): Int = exitsByBody(graph.getVertex(fact).body)(number)

  /** Returns the number of the exit. */
  def addExit(exit: Int): Int =
    val exits = exitsByBody.getOrElseUpdate(graph.getVertex(exit).body, IntBuffer())
    addAll(exit, BitSet.empty + exits.size)
    exits.append(exit)
    exits.size - 1

  def addAll(fact: Int, added: BitSet): Unit = if added ne BitSet.empty then
    val known = get(fact)
    if (known ne added) && !isSubset(added, known) then
      if fact >= sets.length then sets = java.util.Arrays.copyOf(sets, graph.factCount + sets.length / 2)
      sets(fact) = if isSubset(known, added) then added else known | added
      changed.add(fact)

  /** Passes the exits of one changed fact to its predecessors, and returns that fact. */
  def processNext(): Int =
    val fact = changed.remove()
    graph.forEachEdge(fact, isForward = false): edge =>
      if isPassable(edge) then addAll(graph.getSource(edge), get(fact))
    fact

  /** `subsetOf` would look up each element, and this compares words. */
  private def isSubset(part: BitSet, whole: BitSet): Boolean = (part eq BitSet.empty) || (part &~ whole).isEmpty
