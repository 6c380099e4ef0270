package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ModifierTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.GlobalVariable
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** Evaluates the fields and global variables that always hold one literal, regular expression or allowlist. */
private final class ConstantDeclarations(program: CheckedProgram):
  import program.semantics.{constants, hierarchy, scopes}

  private val values = mutable.HashMap.empty[Member | GlobalVariable, Option[AbstractValue]]

  /** A framework can set any other field by reflection. */
  def findField(field: Member): Option[AbstractValue] = evaluateOnce(field):
    if has(field, ModifierTypes.FINAL) || has(field, ModifierTypes.STATIC) then hierarchy.getAccesses(field) else Nil

  /** An imported variable is taken to be the definition of that name, if the project has only one. */
  def findGlobal(global: GlobalVariable): Option[AbstractValue] = evaluateOnce(global):
    for
      method   <- scopes.getMethodsUsing(global.name)
      resolved <- scopes.resolveGlobal(method, global.name).toSeq
      if resolved == global || resolved.module.isEmpty || global.module.isEmpty
      use <- descendants(method).collect { case use: Identifier if use.name == global.name && !isImport(use) => use }
    yield use

  private def isImport(use: AstNode): Boolean = parent(use).exists:
    case Assignment(_, call: Call) => call.name == "import"
    case _                         => false

  private def evaluateOnce(key: Member | GlobalVariable)(findUses: => Seq[Expression]): Option[AbstractValue] =
    if !values.contains(key) then
      values(key) = None // Ends the recursion if the definitions form a cycle.
      values(key) = evaluateUses(findUses)
    values(key)

  private def evaluateUses(uses: Seq[Expression]): Option[AbstractValue] =
    // The frontend copies a field's initialiser into each constructor.
    uses.flatMap(findAssignment).distinctBy(call => (call.lineNumber, call.code)) match
      case Seq(assignment) if assignment.name == Operators.assignment =>
        enclosingMethod(assignment).map(Interpreter(program, Map.empty, _).evaluateInitializer(assignment)).filter:
          value =>
            value.shape match
              case Shape.Collection(isMap, isCreatedEmpty) => !uses.exists(mayAddInput(_, isMap, isCreatedEmpty))
              case Shape.Regex(_) | Shape.Normalised(_)    => true
              case _ => value.knowledge.isLiteral && value.constant.forall(isStable)
      case _ => None

  /** A variable that is only ever assigned null or a boolean is more probably set by reflection or by a test. */
  private def isStable(constant: Any): Boolean = constant != AbstractValue.Null && !constant.isInstanceOf[Boolean]

  private def findAssignment(target: AstNode): Option[Call] = parent(target).collect:
    case call @ Operation(name, `target` :: _) if assigns(name) => call

  /** A collection that is created empty is filled somewhere, so it must not escape either. */
  private def mayAddInput(use: Expression, isMap: Boolean, isCreatedEmpty: Boolean): Boolean = parent(use).exists:
    case element @ Operation(Operators.indexAccess, _) => findAssignment(element).nonEmpty
    case Assignment(`use`, _)                          => false
    case FieldAccess(_, _)                             => false
    case call: Call if program.findRule(call).nonEmpty => false
    case call: Call if use.argumentIndex == 0 =>
      val added = call.argument.argumentIndexGt(0).toSeq.sortBy(_.argumentIndex)
      program.rules.isMutator(call.name) && (if isMap then added.take(1) else added).exists(constants.fold(_).isEmpty)
    case _ => isCreatedEmpty
