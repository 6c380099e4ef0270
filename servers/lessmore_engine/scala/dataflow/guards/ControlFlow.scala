package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ControlStructureTypes as Kinds, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*

/** A transfer of control that has not reached its target. `kind` is a control structure's type, or `RETURN`. */
private final case class Jump(kind: String, label: Option[String], state: State, value: AbstractValue)

/** Interprets statements. Each is visited once: a loop or a handler starts without what the code may have changed. */
private trait ControlFlow:
  self: Interpreter =>

  protected val ReturnJump = "RETURN"

  protected var jumps: List[Jump] = Nil

  protected def addJump(kind: String, label: Option[String] = None, value: AbstractValue = AbstractValue()): Unit =
    jumps ::= Jump(kind, label, state, value)
    state = State.Unreachable

  private def takeJumps(kind: String, label: Option[String] = None): List[State] =
    val (arrived, pending) = jumps.partition(jump => jump.kind == kind && jump.label == label)
    jumps = pending
    arrived.map(_.state)

  /** Runs `body` with its own jumps, so that a loop or switch takes none that precede it. */
  private def isolateJumps(body: => Unit): Unit =
    val outerJumps = jumps
    jumps = Nil
    body
    jumps ++= outerJumps

  protected def runFrom(start: State)(body: => Any): State =
    state = start
    if state.isReachable then body
    state

  /** Returns the value of the last node. `enterCase` is called at each label of a switch. */
  protected def executeAll(nodes: List[AstNode], enterCase: JumpTarget => Unit = _ => ()): AbstractValue =
    var labels = List.empty[String]
    nodes.foldLeft(AbstractValue()):
      case (value, target: JumpTarget) =>
        if target.name == "case" || target.name == "default" then enterCase(target)
        else if dialect.hasGoto then state = State()
        else labels ::= target.name
        value
      case (value, local: Local) =>
        if dialect.allowsShadowing then state = state.copy(variables = state.variables - local.name)
        value
      case (_, node) =>
        val value = if state.isReachable then evaluate(node) else AbstractValue()
        if labels.nonEmpty then state = State.merge(state +: labels.flatMap(name => takeJumps(Kinds.BREAK, Some(name))))
        value

  protected def executeBlock(block: AstNode): AbstractValue =
    val nodes = children(block)
    val value = executeAll(nodes)
    if dialect.allowsShadowing then
      state = state.copy(variables = state.variables -- nodes.collect { case local: Local => local.name })
    value

  protected def executeStructure(node: ControlStructure): Unit =
    val parts           = children(node)
    val test            = node._conditionOut.collectAll[AstNode].nextOption()
    val position        = test.fold(-1)(parts.indexOf)
    val (before, after) = (parts.take(position), parts.drop(position + 1))
    node.controlStructureType match
      case Kinds.IF =>
        executeAll(before)
        val (whenTrue, whenFalse) = branch(test)
        state =
          State.merge(Seq(runFrom(whenTrue)(executeAll(after.take(1))), runFrom(whenFalse)(executeAll(after.drop(1)))))
      case Kinds.FOR if test.nonEmpty =>
        executeAll(before)
        executeLoop(node, test, after.takeRight(1), after.dropRight(1))
      case Kinds.WHILE =>
        executeAll(before)
        val (otherwise, body) = after.partition(hasKind(Kinds.ELSE))
        executeLoop(node, test, body, Nil)
        state = State.merge(Seq(state, runFrom(state)(executeAll(otherwise))))
      case Kinds.FOR                  => executeLoop(node, None, parts.takeRight(1), Nil)
      case Kinds.DO                   => executeLoop(node, None, before, test.toList)
      case Kinds.SWITCH | Kinds.MATCH => executeAll(before); executeSwitch(test, after)
      case Kinds.TRY                  => executeTry(parts)
      case Kinds.THROW | Kinds.GOTO   => executeAll(parts); state = State.Unreachable
      case kind @ (Kinds.BREAK | Kinds.CONTINUE) =>
        addJump(kind, parts.collectFirst { case label: JumpLabel => label.name })
      case _ => executeAll(parts)

  private def hasKind(kind: String)(node: AstNode): Boolean = node match
    case structure: ControlStructure => structure.controlStructureType == kind
    case _                           => false

  /** The states in which `test` holds and fails. A missing test can do both. */
  protected def branch(test: Option[AstNode]): (State, State) =
    val condition = test.filter(_ => state.isReachable).fold(AbstractValue())(evaluate)
    (state.assume(condition, true), state.assume(condition, false))

  private def executeLoop(loop: AstNode, test: Option[AstNode], body: List[AstNode], updates: List[AstNode]): Unit =
    isolateJumps:
      val entry = state
      val head  = forgetChanges(entry, loop)
      state = head
      val finished = runFrom(branch(test)._1)(executeAll(body))
      // A labelled `continue` may belong to this loop or to an outer one.
      val labelled  = jumps.collect { case Jump(Kinds.CONTINUE, Some(_), continued, _) => continued }
      val iterated  = State.merge(finished +: takeJumps(Kinds.CONTINUE) ++: labelled)
      val traversal = if labelled.isEmpty then findTraversalFacts(entry, iterated, test, body, updates) else Map.empty
      val repeated  = runFrom(iterated)(executeAll(updates))
      val unchanged = entry.variables.filter((name, _) => repeated.variables.get(name) == head.variables.get(name))
      // Without a test, the initialisers of a `for` have not been executed.
      val start = if test.isEmpty then head else entry
      state = State.merge(Seq(start, repeated.copy(variables = repeated.variables ++ unchanged)))
      state = State.merge(branch(test)._2.addFacts(traversal) +: takeJumps(Kinds.BREAK))

  /** A loop over every index of a text proves of the text what each iteration proves of its character. */
  private def findTraversalFacts(
      entry: State,
      iterated: State,
      test: Option[AstNode],
      body: List[AstNode],
      updates: List[AstNode]
  ): Facts = (test, updates) match
    case (
          Some(Operation(Operators.lessThan, List(counter: Identifier, bound))),
          List(Operation(Operators.postIncrement | Operators.preIncrement, List(incremented: Identifier)))
        ) if incremented.name == counter.name && iterated.isReachable =>
      val coversAll = entry.variables.get(counter.name).exists(_.constant.contains(0)) &&
        !body.flatMap(descendants).exists:
          case Operation(name, (target: Identifier) :: _) => assigns(name) && target.name == counter.name
          case _                                          => false
      state = iterated
      (evaluate(bound).shape, iterated.variables.get(counter.name)) match
        case (Shape.Length(text), Some(index)) if coversAll =>
          Map(text -> vocabulary.keepCharacters(iterated.getKnowledge(readElement(text, index))))
        case _ => Map.empty
    case _ => Map.empty

  private def executeSwitch(test: Option[AstNode], arms: List[AstNode]): Unit = isolateJumps:
    val subject        = test.fold(AbstractValue())(evaluate)
    val (entry, parts) = (state, arms.flatMap(children))
    val conditions = parts.zip(parts.drop(1)).collect:
      case (target: JumpTarget, label: Expression) if target.name == "case" && !label.isBlock =>
        target -> compareEqual(subject, evaluate(label))
    val unmatched = conditions.map(_._2).foldLeft(entry)(_.assume(_, false))
    if !parts.exists(_.isInstanceOf[JumpTarget]) then
      // The enclosing loop is the target of a `break` in a match statement.
      state = State.merge(entry +: arms.map(arm => runFrom(entry)(evaluate(arm))))
    else
      def getEntry(target: JumpTarget) =
        if target.name == "default" then unmatched
        else conditions.collectFirst { case (`target`, condition) => entry.assume(condition, true) }.getOrElse(entry)
      state = State.Unreachable
      executeAll(parts, target => state = State.merge(Seq(state, getEntry(target))))
      val hasDefault = parts.exists { case target: JumpTarget => target.name == "default"; case _ => false }
      state = State.merge(state +: takeJumps(Kinds.BREAK) :++ Option.unless(hasDefault)(unmatched))

  private def executeTry(parts: List[AstNode]): Unit = isolateJumps:
    val (cleanups, others)   = parts.partition(hasKind(Kinds.FINALLY))
    val (otherwise, clauses) = others.partition(hasKind(Kinds.ELSE))
    val entry                = state
    val failed               = clauses.take(1).foldLeft(entry)(forgetChanges)
    val completed            = runFrom(entry)(executeAll(clauses.take(1) ++ otherwise))
    val handled = State.merge(completed +: clauses.drop(1).map(clause => runFrom(failed)(evaluate(clause))))
    jumps = jumps.map(jump => jump.copy(state = cleanups.foldLeft(jump.state)(forgetChanges)))
    if cleanups.nonEmpty then runFrom(others.foldLeft(entry)(forgetChanges))(executeAll(cleanups))
    state = cleanups.foldLeft(handled)(forgetChanges)

  /** `start` without what is known of the variables that `code` may assign and of the objects that it may mutate. */
  protected def forgetChanges(start: State, code: AstNode): State =
    def findRoot(node: AstNode): Option[AbstractValue] = node match
      case variable: Identifier => start.variables.get(variable.name)
      case call: Call           => operands(call).find(_.argumentIndex >= 0).flatMap(findRoot)
      case _                    => None
    descendants(code).foldLeft(start.mutate(statics)):
      case (current, Operation(name, target :: _)) if assigns(name) || name == Operators.addressOf =>
        target match
          case variable: Identifier if name == Operators.assignmentPlus => forgetSuffix(current, variable, code)
          case variable: Identifier                                     => current.bind(variable.name, AbstractValue())
          case _                                                        => findRoot(target).foldLeft(current)(overwrite)
      case (current, Operation(_, _)) => current
      case (current, call: Call) =>
        val values = getArguments(call).flatMap(argument => findRoot(argument).map(argument.argumentIndex -> _))
        forgetCallEffects(current, call, values)
      case (current, _) => current

  /** A variable that `code` only appends to keeps the start of its text. */
  private def forgetSuffix(current: State, variable: Identifier, code: AstNode): State =
    val isReplaced = descendants(code).exists:
      case Assignment(target: Identifier, _) => target.name == variable.name
      case _                                 => false
    val kept = current.variables.get(variable.name).filterNot(_ => isReplaced)
    current.bind(variable.name, kept.fold(AbstractValue())(appendGap))
