package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.ControlStructureTypes as Kinds
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** Lowers `throw`, `try`, `catch` and `finally`. */
private trait Exceptions:
  self: Lowering =>

  val Caught = "<operator>.caught"

  /** Each duplicated `finally` block doubles the size of those inside it, so deeper ones are lowered only once. */
  private val MaxDuplicatedFinallyDepth = 3
  private var finallyDepth              = 0

  /** The exception of the innermost catch clause, and whether the frontend says which variable holds it. */
  var caught: Option[(Vertex, Boolean)] = None

  def raise(node: AstNode, operands: List[AstNode]): Unit =
    val values = operands.flatMap(statement(_))
    for value <- if operands.isEmpty then caught.map(_._1).toList else values do
      val allocated = value.identity.origin.collect { case Origin.Allocated(typeName) => typeName }
      val step      = Step.Throw(Label.Thrown(allocated.getOrElse(value.typeName), allocated.isDefined))
      link(same(value, vertex(node)), raised, step)
    mayThrow()
    jump(Jump.Return)

  def attempt(node: ControlStructure): Unit =
    val (cleanups, others)                              = children(node).partition(isKind(Kinds.FINALLY))
    val (otherwise, guarded)                            = others.partition(isKind(Kinds.ELSE))
    val (outerRaised, outerFailures, outerJumps, entry) = (raised, failures, jumps, state)
    val (inFlight, failed)                              = (temporary(), mutable.Buffer.empty[State])
    raised = inFlight
    failures = Some(failed)
    jumps = Nil
    guarded.headOption.foreach(block)
    closeResources(node)
    val failing = if failed.isEmpty then entry else merge(failed)
    raised = outerRaised
    otherwise.foreach(block)
    val clauses = guarded.drop(1)
    state = merge(state +: clauses.map(clause => from(failing)(handle(clause, inFlight))))
    link(inFlight, raised, Step.Uncaught(clauses.flatMap(caughtTypes)))
    failures = outerFailures
    val interrupted = if cleanups.isEmpty then merge(failed) else cleanUp(cleanups, failing +: failed.toList)
    for states <- failures do states += interrupted
    jumps ++= outerJumps

  /** The frontend moves a statement's resources in front of it. Only their place in the source gives them away. */
  private def closeResources(node: ControlStructure): Unit =
    def place(of: AstNode) = (of.lineNumber.getOrElse(0), of.columnNumber.getOrElse(0))
    val earlier            = parent(node).toList.flatMap(children).takeWhile(_ != node)
    val resources = earlier.collect:
      case Assignment(name: Identifier, _) if Ordering[(Int, Int)].gt(place(name), place(node)) => name.name
    def close(exit: State) = from(exit):
      for held <- resources.flatMap(exit.variables.get) do
        implicitCall(node, held.vertex, program.dialect.resourceCloseMethod)
    val finished = close(state)
    jumps = jumps.map((kind, exit) => kind -> close(exit))
    state = finished

  private def handle(clause: AstNode, inFlight: Vertex): Unit =
    val (outer, types) = (caught, caughtTypes(clause))
    caught = Some((link(inFlight, temporary(), Step.Catch(types)), types.nonEmpty))
    block(clause)
    caught = outer

  private def caughtTypes(clause: AstNode): List[String] = children(clause).flatMap(children).flatMap:
    case Assignment(_, Operation(Caught, types)) => types.map(typeOf)
    case _                                       => Nil

  /** Lowers `finally` so that a value that only an abrupt exit brings does not reach the next statement. */
  private def cleanUp(cleanups: List[AstNode], failing: List[State]): State =
    val (normalEntry, pending)  = (state, jumps)
    val abruptEntry             = merge(failing ++ pending.map(_._2))
    def lowerFrom(entry: State) = from(entry)(cleanups.foreach(block))
    jumps = Nil
    finallyDepth += 1
    val (abruptExit, normalExit) =
      if finallyDepth <= MaxDuplicatedFinallyDepth then (lowerFrom(abruptEntry), lowerFrom(normalEntry))
      else
        val mergedEntry = merge(Seq(abruptEntry, normalEntry))
        val mergedExit  = lowerFrom(mergedEntry)
        (applyChanges(mergedEntry, mergedExit, abruptEntry), applyChanges(mergedEntry, mergedExit, normalEntry))
    finallyDepth -= 1
    jumps ++= pending.map(_._1).distinct.map(_ -> abruptExit)
    state = normalExit
    abruptExit

  /** `entry`, one of the states merged into `before`, with the assignments and writes that lead on to `after`. */
  private def applyChanges(before: State, after: State, entry: State): State =
    if !entry.isReachable || !after.isReachable then State.Unreachable
    else
      val variables = after.variables.transform: (name, held) =>
        val isUnassigned = before.variables.get(name).exists(_.vertex eq held.vertex)
        entry.variables.get(name).filter(_ => isUnassigned).fold(held)(_.copy(items = held.items))
      State(variables, after.done diff (before.done diff entry.done))
