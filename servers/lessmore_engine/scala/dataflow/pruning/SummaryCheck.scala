package lessmore.dataflow.pruning

import lessmore.dataflow.solver.{ExitSets, FactGraph, FactQueue, IntBuffer, QueryDeadline}

import java.util.BitSet
import scala.collection.mutable

/** Summaries are computed without barriers and waypoints. This finds those that hold within `slice`, which lacks the
  * blocked facts, and those among them that can pass a waypoint.
  */
private final class SummaryCheck(facts: FactGraph, slice: BitSet, waypoints: BitSet, deadline: QueryDeadline):
  val valid: SummaryRounds   = SummaryRounds()
  val passing: SummaryRounds = SummaryRounds()

  private var roundCount = 0

  private val reachedExits     = ExitSets(facts, isPassable)
  private val exitNumbers      = mutable.LongMap.empty[Int]
  private val summariesByEntry = mutable.LongMap.empty[List[Int]]

  // Linked lists: the edges of each summary within the slice.
  private val firstEdges       = IntBuffer()
  private val edges, nextEdges = IntBuffer()

  slice.stream.forEach: fact =>
    facts.forEachEdge(fact, isForward = false): edge =>
      val summary = facts.getKind(edge)
      if summary >= 0 && slice.get(facts.getSource(edge)) && slice.get(facts.getExit(summary)) then
        addEdge(summary, edge)
  confirmSummaries(reachedExits, valid)

  if !waypoints.isEmpty then
    val exitsPastWaypoint = ExitSets(facts, isPassable)
    waypoints.stream.forEach(fact => exitsPastWaypoint.addAll(fact, reachedExits.get(fact)))
    confirmSummaries(exitsPastWaypoint, passing)

  private def isPassable(edge: Int): Boolean =
    val kind = facts.getKind(edge)
    (kind == FactGraph.Step || kind >= 0 && valid.contains(kind)) && slice.get(facts.getSource(edge))

  private def addEdge(summary: Int, edge: Int): Unit =
    while firstEdges.size <= summary do firstEdges.append(FactGraph.None)
    if firstEdges(summary) == FactGraph.None then
      val (entry, exit) = (facts.getEntry(summary), facts.getExit(summary))
      summariesByEntry(entry) = summary :: summariesByEntry.getOrElse(entry, Nil)
      exitNumbers.getOrElseUpdate(exit, reachedExits.addExit(exit))
    nextEdges.append(firstEdges(summary))
    firstEdges(summary) = edges.size
    edges.append(edge)

  /** A summary is confirmed once `exitSets` has its exit at its entry. Its callers then have all the exits behind it. */
  private def confirmSummaries(exitSets: ExitSets, confirmed: SummaryRounds): Unit =
    val changedEntries = FactQueue()
    while exitSets.hasUnprocessed do
      deadline.check()
      roundCount += 1
      while exitSets.hasUnprocessed do
        val fact = exitSets.processNext()
        if facts.getVertex(fact).port.isDefined && summariesByEntry.contains(fact) then changedEntries.add(fact)
      val added = IntBuffer()
      while !changedEntries.isEmpty do
        val entry = changedEntries.remove()
        summariesByEntry(entry).foreach: summary =>
          if !confirmed.contains(summary) && exitSets.get(entry)(exitNumbers(facts.getExit(summary))) then
            added.append(summary)
      for summary <- added.iterator do
        confirmed.add(summary, roundCount)
        for index <- Iterator.iterate(firstEdges(summary))(nextEdges(_)).takeWhile(_ != FactGraph.None) do
          exitSets.addAll(facts.getSource(edges(index)), reachedExits.get(facts.getTarget(edges(index))))

/** Summaries, each with the round that confirmed it. A summary has a path that uses only those of earlier rounds. */
private final class SummaryRounds:
  private val rounds = IntBuffer()

  def contains(summary: Int): Boolean = getRound(summary) != Int.MaxValue

  def getRound(summary: Int): Int = if summary < rounds.size then rounds(summary) else Int.MaxValue

  def add(summary: Int, round: Int): Unit =
    while rounds.size <= summary do rounds.append(Int.MaxValue)
    rounds(summary) = round
