package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

/** Turns one method into its value-flow graph, in a single walk through its syntax tree. */
private final class Lowering(val program: Program, val body: MethodFlowGraph, val method: Method)
    extends Builder,
      Statements,
      Exceptions,
      Expressions,
      Variables,
      Calls,
      LibraryCalls,
      LocalLists,
      Functions:

  /** The parameters and captured variables, as they are when the method starts. */
  lazy val entryValues: Map[String, Vertex] =
    val own        = method.parameter.toSeq.filter(parameter => parameter.index > 0 || !isLambda(method))
    val parameters = own.map(next => next.name -> typed(body.open(next.index, Some(next), typeOf(next))))
    val captured = program.scopes.getCapturedNames(method).map(name =>
      name -> load(body.closure, Label.Captured(name, Some(method)))
    )
    (captured ++ parameters).toMap

  def lowerMethod(): Unit =
    for (name, value) <- entryValues do
      state =
        state.bind(name, Held(value, body.constantKey.filter(bound => value.port.contains(bound.port)).map(_.key)))
    block(method.block)
    finish(state +: jumps.map(_._2))

/** Fills the body of a method, or of the call that a method reference makes. */
def lower(program: Program, body: MethodFlowGraph): Unit = body.node match
  case method: Method       => Lowering(program, body, method).lowerMethod()
  case reference: MethodRef => enclosingMethod(reference).foreach(Lowering(program, body, _).referencedCall(reference))
  case _                    => ()
