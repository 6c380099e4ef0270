package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*

/** The calls that a query names as guards. Each maps to its checked operands and the result that accepts them. */
type NamedGuards = Map[AstNode, (Set[AstNode], Boolean)]

/** An evaluated call. `values` are by position, with the receiver at 0. `arguments` do not include the receiver. */
private final case class Invocation(
    call: Call,
    values: Map[Int, AbstractValue],
    arguments: Seq[(Expression, AbstractValue)]
)

private object Invocation:
  def of(call: Call, operands: Seq[(Expression, AbstractValue)]): Invocation =
    Invocation(call, operands.map(_.argumentIndex -> _).toMap, operands.filter(_._1.argumentIndex != 0))

/** Interprets calls. Those of the project's small methods are inlined, which is how its validators are recognised. */
private trait Calls:
  self: Interpreter =>

  private val MaxInlineDepth = 5

  /** The number of syntax nodes that may be inlined for one call of the observed method. */
  private val MaxInlinedNodes = 800

  private var inlinedMethods     = List.empty[Method]
  private var remainingNodeCount = 0
  private var allowsInlining     = true

  protected def isInlining: Boolean = inlinedMethods.nonEmpty

  protected def withoutInlining[A](body: => A): A =
    allowsInlining = false
    try body
    finally allowsInlining = true

  protected def getArguments(call: Call): List[Expression] = operands(call).filter(_._argumentIn.nonEmpty)

  protected def evaluateCall(call: Call): AbstractValue =
    if call.name == Constructor then
      val created = evaluateConstructor(call)
      val target  = getArguments(call).find(operand => operand.argumentIndex == 0 && operand.code != "this")
      target.fold(created)(assign(_, created))
    else
      val arguments = getArguments(call).map(argument => argument -> evaluate(argument))
      val result    = invoke(Invocation.of(call, arguments))
      namedGuards.get(call).fold(result): (checkedNodes, outcome) =>
        val checked = arguments.flatMap((node, value) => (node -> value) +: unpack(node, value))
        applyNamedGuard(call, checked.collect { case (node, value) if checkedNodes(node) => value }, outcome)

  protected def evaluateConstructor(call: Call): AbstractValue =
    invoke(Invocation.of(call, getArguments(call).filter(_.argumentIndex != 0).map(node => node -> evaluate(node))))

  /** A guard without a boolean result rejects by throwing. */
  private def applyNamedGuard(call: Call, checked: Seq[AbstractValue], outcome: Boolean): AbstractValue =
    val accepted = checked.map(_ -> Knowledge.Accepted).toMap
    val isPredicate = typeOf(call) match
      case "" =>
        val isStatement = parent(call).exists(_.isBlock) && call._conditionIn.isEmpty
        !isStatement || program.getCallees(call).flatMap(descendants).exists(node =>
          node.isReturn && children(node).nonEmpty
        )
      case typeName => dialect.booleanTypes(typeName)
    if !isPredicate then
      state = state.addFacts(accepted)
      AbstractValue()
    else if outcome then AbstractValue.ofCondition(accepted)
    else AbstractValue.ofCondition(accepted).negate

  private def invoke(invocation: Invocation): AbstractValue =
    import invocation.{call, values}
    if !isInlining then remainingNodeCount = MaxInlinedNodes
    (program.findRule(call), program.getCallees(call)) match
      case (Some(rule), _)                                                   => applyRule(rule, invocation)
      case (_, Seq(callee)) if call.name != Constructor && canInline(callee) => inlineCall(callee, invocation)
      case _ if program.rules.isAccessor(call.name) && values.contains(0) =>
        readMember(values(0), (call.name, invocation.arguments.map(_._2)))
      case _ =>
        val added = invocation.arguments.map(_._2)
        if !values.get(0).exists(holder => keepsLiterals(holder, if isMap(holder) then added.take(1) else added)) then
          state = forgetCallEffects(state, call, values.toSeq)
        AbstractValue()

  /** `current` without what is known of the operands that `call` may mutate. `values` are by position. */
  protected def forgetCallEffects(current: State, call: Call, values: Seq[(Int, AbstractValue)]): State =
    val rule = program.findRule(call)
    values.foldLeft(if program.getCallees(call).isEmpty then current else current.mutate(statics)):
      case (next, (0, buffer)) if rule.exists(_.operator == "append") =>
        next.mutate(buffer, appendGap(next.getContent(buffer)))
      case (next, (0, matcher)) if matcher.shape.isInstanceOf[Shape.Matcher] => next.mutate(matcher)
      case (next, _) if rule.nonEmpty || program.rules.isAccessor(call.name) => next
      case (next, (position, value)) =>
        if dialect.hasPointerArithmetic || position == 0 && program.rules.isMutator(call.name) then
          overwrite(next, value)
        else next.mutate(value)

  private def canInline(callee: Method): Boolean =
    allowsInlining && inlinedMethods.sizeIs < MaxInlineDepth && !inlinedMethods.contains(callee) &&
      program.countNodes(callee) <= remainingNodeCount

  private def inlineCall(callee: Method, invocation: Invocation): AbstractValue =
    remainingNodeCount -= program.countNodes(callee)
    val parameters = callee.parameter.filterNot(_.isVariadic).flatMap: parameter =>
      val named = invocation.arguments.collectFirst:
        case (node, value) if node.argumentIndex < 0 && node.argumentName.contains(parameter.name) => value
      named.orElse(invocation.values.get(parameter.index)).map(parameter.name -> _)
    val callerVariables = state.variables
    inlinedMethods ::= callee
    val exits = executeBody(callee, parameters.toMap)
    inlinedMethods = inlinedMethods.tail
    choose(exits.map((exit, value) => exit.copy(variables = callerVariables) -> value))

  /** A lambda sees what is known where it is created, if the variables that it captures cannot change. */
  protected def evaluateLambda(reference: MethodRef): Unit =
    for lambda <- targets(reference) if isLambda(lambda) && !dialect.hasIndirectAssignment do
      val created = state
      if !isInlining then
        state = forgetChanges(created, lambda)
        executeBody(lambda, state.variables -- lambda.parameter.indexGt(0).name)
      state = forgetChanges(created, lambda).copy(variables = created.variables)

  /** Returns the state and the result at each normal exit of `callee`. */
  private def executeBody(callee: Method, variables: Map[String, AbstractValue]): Seq[(State, AbstractValue)] =
    val (caller, callerJumps) = (method, jumps)
    method = callee
    jumps = Nil
    val end   = runFrom(state.copy(variables = variables))(evaluate(callee.block))
    val exits = (end -> getConstant(AbstractValue.Null)) :: jumps.map(jump => jump.state -> jump.value)
    method = caller
    jumps = callerJumps
    exits
