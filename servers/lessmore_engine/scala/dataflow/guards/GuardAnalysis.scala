package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, Method}
import lessmore.semantics.ProgramSemantics
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** Decides whether an expression's value is safe for a kind of flaw, by the checks that precede it, by the text around
  * it or by its type. A method is interpreted when it is first asked about, and the result serves every kind of flaw.
  */
final class GuardAnalysis(semantics: ProgramSemantics):
  private val program       = CheckedProgram(semantics)
  private val harmlessTypes = HarmlessTypes(program)

  private type Observations = mutable.Map[Method, Map[AstNode, Observation]]

  private val builtInObservations: Observations = mutable.HashMap.empty

  /** The predicate holds for the nodes that are barriers on the way to a sink of `flaw`. */
  def createPredicate(flaw: String, namedGuards: NamedGuards): AstNode => Boolean =
    val conditions                 = program.rules.getConditions(flaw)
    val observations: Observations = if namedGuards.isEmpty then builtInObservations else mutable.HashMap.empty
    val verdicts                   = mutable.HashMap.empty[AstNode, Boolean]
    def isChecked(node: AstNode) = enclosingMethod(node).map(findObservedMethod).exists: method =>
      observations.getOrElseUpdate(method, Interpreter(program, namedGuards, method).observeMethod()).get(node).exists:
        case Observation(knowledge, texts) =>
          knowledge.masks.forall(mask => conditions.exists(_.isSatisfied(mask, texts)))
    node => verdicts.getOrElseUpdate(node, flaw.nonEmpty && harmlessTypes.isHarmless(node) || isChecked(node))

  /** A lambda is interpreted within the method that creates it, where captured variables cannot change. */
  private def findObservedMethod(method: Method): Method =
    val isNested = isLambda(method) && !semantics.dialect.hasIndirectAssignment
    references(method).filter(_ => isNested).flatMap(enclosingMethod).find(_ != method).fold(method)(findObservedMethod)
