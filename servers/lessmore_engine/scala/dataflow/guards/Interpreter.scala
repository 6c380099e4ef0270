package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ModifierTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** What holds for an expression whenever it is evaluated. `precedingTexts` is empty unless it is part of a text. */
private final case class Observation(knowledge: Knowledge, precedingTexts: Seq[String])

/** Abstract interpretation of one method, which observes what is known about each of its expressions. */
private final class Interpreter(val program: CheckedProgram, val namedGuards: NamedGuards, protected var method: Method)
    extends ControlFlow,
      Calls,
      Conditions,
      Texts,
      LibraryRules:
  export program.rules.vocabulary
  export program.semantics.dialect

  protected var state: State = State()

  /** The operands of decoders. An encoded value can pass a check that its decoded form would fail. */
  protected val decodedValues: mutable.Set[AbstractValue] = mutable.HashSet.empty

  private val values         = mutable.HashMap.empty[AstNode, (AbstractValue, Knowledge)]
  private val precedingTexts = mutable.HashMap.empty[AstNode, Seq[String]]
  private val results        = mutable.HashMap.empty[Any, AbstractValue]

  /** Holds the static fields and the global variables. */
  protected val statics: AbstractValue = AbstractValue()

  def observeMethod(): Map[AstNode, Observation] =
    for parameter <- method.parameter do state = state.bind(parameter.name, AbstractValue())
    evaluate(method.block)
    val unencoded = vocabulary.selectMask { case Property.Lacks("%") => true }
    values.iterator.collect:
      case (node, (value, knowledge))
          if !knowledge.isLiteral && (knowledge != Knowledge.Unknown || precedingTexts.contains(node)) &&
            (!decodedValues(value) || knowledge.implies(unencoded)) =>
        node -> Observation(knowledge, precedingTexts.getOrElse(node, Nil))
    .toMap

  /** The value that an initialiser gives its target, with the constructor call that may follow it. */
  def evaluateInitializer(assignment: Call): AbstractValue =
    val source = operands(assignment).last
    val value = withoutInlining:
      (source, parent(assignment).toList.flatMap(children).dropWhile(_ != assignment)) match
        case (Operation(Operators.alloc, _), _ :: (call: Call) :: _) if call.name == Constructor =>
          evaluateConstructor(call)
        case _ => evaluate(source)
    state.resolve(value)

  /** A pure operation on the same values has the same result, so a check of one occurrence covers the others. */
  protected def memoize(key: Any)(compute: => AbstractValue): AbstractValue = results.get(key) match
    case Some(result) => result
    case None =>
      val result = compute
      results(key) = result
      result

  protected def getConstant(constant: Any): AbstractValue =
    memoize((constant.getClass, constant))(AbstractValue.ofConstant(constant))

  protected def observePrefix(node: AstNode, texts: Seq[String]): Unit =
    if !isInlining then precedingTexts(node) = (precedingTexts.getOrElse(node, Nil) ++ texts).distinct

  protected def evaluate(node: AstNode): AbstractValue =
    val value = node match
      case literal: Literal            => evaluateLiteral(literal)
      case variable: Identifier        => readVariable(variable)
      case call @ Operation(name, all) => evaluateOperation(call, name, all)
      case call: Call                  => evaluateCall(call)
      case reference: MethodRef        => evaluateLambda(reference); AbstractValue()
      case structure: ControlStructure => executeStructure(structure); AbstractValue()
      case _: Return                   => addJump(ReturnJump, value = executeAll(children(node))); AbstractValue()
      case _: Method | _: TypeDecl     => AbstractValue()
      case _: Block =>
        children(node) match
          case List(receiver: Expression, _: MethodRef) =>
            val bound = evaluate(receiver)
            state = state.mutate(bound)
            AbstractValue()
          case _ => executeBlock(node)
      case _ => executeAll(children(node)); AbstractValue()
    if !isInlining && state.isReachable then
      val knowledge = state.getKnowledge(value)
      values(node) = values.get(node).fold((value, knowledge))((first, known) => (first, known | knowledge))
    value

  private def evaluateLiteral(literal: Literal): AbstractValue =
    val constant =
      if dialect.nullLiterals(literal.code) then Some(AbstractValue.Null) else program.semantics.constants.fold(literal)
    constant.fold(AbstractValue(Knowledge.Literal))(getConstant)

  private def readVariable(variable: Identifier): AbstractValue =
    val name = program.semantics.scopes.getVariableName(variable)
    program.semantics.scopes.resolveGlobal(method, name) match
      case Some(global) => program.constants.findGlobal(global).getOrElse(readMember(statics, name))
      case None =>
        if !state.variables.contains(name) then state = state.bind(name, AbstractValue())
        state.variables(name)

  protected def readMember(base: AbstractValue, key: Any): AbstractValue =
    memoize((state.getContent(base), key))(AbstractValue())

  protected def readElement(sequence: AbstractValue, index: AbstractValue): AbstractValue =
    val isLiteral = state.getKnowledge(sequence).isLiteral && !isMap(sequence)
    if isLiteral then AbstractValue(Knowledge.Literal) else readMember(sequence, index)

  protected def isMap(value: AbstractValue): Boolean = PartialFunction.cond(value.shape):
    case Shape.Collection(isMap, _) => isMap

  private def readField(access: Call, base: Expression, name: String): AbstractValue =
    val (member, holder) = resolveHolder(access, base)
    member.flatMap(program.constants.findField)
      .orElse(program.rules.constants.get(s"${base.code.split('.').last}.$name").map(getConstant))
      .orElse(program.rules.findRule(Nil, s".$name", 0).map(applyRule(_, Invocation(access, Map(0 -> holder), Nil))))
      .getOrElse:
        if member.isEmpty && dialect.arrayLengthField.contains(name) then AbstractValue(shape = Shape.Length(holder))
        else readMember(holder, member.getOrElse(name))

  private def resolveHolder(access: Call, base: Expression): (Option[Member], AbstractValue) =
    val member = program.semantics.hierarchy.resolveField(access).filter(_ => dialect.hasDeclaredFields)
    val holder = evaluate(base)
    (member, if dialect.hasStaticFields && member.exists(has(_, ModifierTypes.STATIC)) then statics else holder)

  /** `current` after new data has been written into `value`, which no earlier check has seen. */
  protected def overwrite(current: State, value: AbstractValue): State =
    current.mutate(value).copy(facts = current.facts - value)

  protected def assign(target: AstNode, value: AbstractValue): AbstractValue =
    target match
      case variable: Identifier if program.semantics.scopes.resolveGlobal(method, variable.name).isEmpty =>
        state = state.bind(variable.name, value)
      case access @ FieldAccess(base, name) =>
        val (member, holder) = resolveHolder(access, base)
        state = overwrite(state, holder)
        if dialect.hasPlainFieldAssignment then memoize((state.getContent(holder), member.getOrElse(name)))(value)
      case Operation(_, base :: indexes) =>
        val (holder, keys) = (evaluate(base), indexes.map(evaluate))
        if !keepsLiterals(holder, if isMap(holder) then keys else Seq(value)) then state = overwrite(state, holder)
      case _ => state = state.mutate(statics)
    // Other code can now reach it.
    if value.isTracked && !target.isIdentifier then state = state.mutate(value)
    value

  protected def keepsLiterals(collection: AbstractValue, added: Seq[AbstractValue]): Boolean =
    collection.shape.isInstanceOf[Shape.Collection] && added.forall(state.getKnowledge(_).isLiteral)

  private def evaluateOperation(call: Call, name: String, all: List[Expression]): AbstractValue = (name, all) match
    case (Operators.assignment, List(target, source)) => assign(target, evaluate(source))
    case (_, target :: rest) if assigns(name) || name == Operators.addressOf =>
      val previous = evaluate(target)
      // The target's vertex also stands for the new value.
      values -= target
      val parts = (None -> previous) +: rest.map(operand => Some(operand) -> evaluate(operand))
      assign(target, if name == Operators.assignmentPlus && isText(target) then concatenate(parts) else AbstractValue())
    case (Operators.logicalAnd | Operators.logicalOr, first :: rest) =>
      val continuesIf = name == Operators.logicalAnd
      var last        = evaluate(first)
      val shortCircuits = rest.map: operand =>
        val result = state.assume(last, !continuesIf) -> restrictOutcome(last, !continuesIf)
        runFrom(state.assume(last, continuesIf)) { last = evaluate(operand) }
        result
      choose(shortCircuits :+ (state -> last))
    case (Operators.conditional, List(test, first, second)) =>
      val (whenTrue, whenFalse) = branch(Some(test))
      choose(Seq(whenTrue -> first, whenFalse -> second).filter(_._1.isReachable).map: (start, arm) =>
        state = start
        val value = evaluate(arm)
        state -> value
      )
    case (Operators.logicalNot, List(operand)) => evaluate(operand).negate
    case (Operators.cast | "<operator>.bracketedPrimary" | "<operator>.formattedValue", _) if all.nonEmpty =>
      evaluate(all.last)
    case (Operators.minus, List(_: Literal)) =>
      program.semantics.constants.fold(call).orElse(call.code.toIntOption).fold(AbstractValue())(getConstant)
    case (Operators.addition, _) if isText(call) => concatenate(all.map(part => Some(part) -> evaluate(part)))
    case (Operators.formatString, _)             =>
      // The frontend gives the text between the fields of a format string without quotes.
      concatenate(all.map(part => Some(part) -> (if part.isLiteral then getConstant(part.code) else evaluate(part))))
    case (Operators.indexAccess, List(base, index)) => readElement(evaluate(base), evaluate(index))
    case ("<operator>.throw" | "<operator>.raise", _) =>
      all.foreach(evaluate)
      state = State.Unreachable
      AbstractValue()
    case _ =>
      call match
        case FieldAccess(base, field) => readField(call, base, field)
        case _ =>
          val arguments = all.map(operand => operand -> evaluate(operand))
          program.rules.findRule(Nil, name, all.size).map(applyRule(_, Invocation.of(call, arguments)))
            .orElse(compare(name, arguments)).getOrElse(AbstractValue())

  private def isText(node: AstNode): Boolean =
    dialect.hasStringConcatenation && (typeOf(node).isEmpty || dialect.stringType.forall(_ == typeOf(node)))

  private def restrictOutcome(value: AbstractValue, outcome: Boolean): AbstractValue = AbstractValue(
    state.assume(value, outcome).getKnowledge(value),
    texts = value.texts,
    whenTrue = Option.when(outcome)(Map.empty),
    whenFalse = Option.unless(outcome)(Map.empty)
  )

  protected def choose(options: Seq[(State, AbstractValue)]): AbstractValue =
    state = State.merge(options.map(_._1))
    State.mergeValues(options)
