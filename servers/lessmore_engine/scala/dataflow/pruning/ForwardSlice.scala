package lessmore.dataflow.pruning

import lessmore.dataflow.graph.Limits
import lessmore.dataflow.solver.{FactGraph, IntBuffer, QueryDeadline, TabulationSolver}

import java.util.BitSet

/** The facts that the seeds lead to within `Limits.MaxSharingCost`. The solver builds those that are missing. */
private[dataflow] final class ForwardSlice(solver: TabulationSolver, val seeds: Array[Int], deadline: QueryDeadline):
  val facts: BitSet = BitSet()

  private val pending = IntBuffer()

  /** The facts at which the traversal resumes, by the cost of reaching them. */
  private val startsByCost = Array.fill(Limits.MaxSharingCost + Limits.SharedStepCost + 1)(BitSet())

  seeds.foreach(startsByCost(0).set)
  for cost <- 0 to Limits.MaxSharingCost if !startsByCost(cost).isEmpty do traverse(cost)

  /** Whether some taint was not followed further because of its cost. */
  val isLimited: Boolean = startsByCost.exists(_.stream.anyMatch(!facts.get(_)))

  private def traverse(cost: Int): Unit =
    val graph = solver.graph
    if cost > 0 then startsByCost(cost).stream.forEach(solver.openCell)
    solver.solve(deadline)
    startsByCost(cost).stream.forEach(discover)
    while pending.size > 0 do
      graph.forEachEdge(pending.removeLast(), isForward = true): edge =>
        val edgeCost = FactGraph.getCost(graph.getKind(edge))
        if edgeCost == 0 then discover(graph.getTarget(edge))
        else startsByCost(cost + edgeCost).set(graph.getTarget(edge))

  private def discover(fact: Int): Unit = if !facts.get(fact) then
    facts.set(fact)
    pending.append(fact)
