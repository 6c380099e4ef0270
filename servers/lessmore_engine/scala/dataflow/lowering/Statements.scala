package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ControlStructureTypes as Kinds, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

/** Lowers blocks, branches, loops and jumps. Code that a constant switches off is left out. */
private trait Statements:
  self: Lowering =>

  /** The jumps whose targets are still to come. */
  var jumps: List[(Jump, State)] = Nil

  private var gotoHeads = Map.empty[String, Map[String, Vertex]]

  /** Lowers a block, and gives the value of its last expression. */
  def block(node: AstNode): Option[Vertex] =
    val parts = children(node)
    val shadowed =
      if !program.dialect.allowsShadowing then Nil
      else
        parts.collect { case local: Local if local.closureBindingId.isEmpty => local.name }
          .flatMap(name => state.variables.get(name).map(name -> _))
    val value = sequence(parts)
    state = state.copy(variables = state.variables ++ shadowed)
    value

  private def sequence(nodes: List[AstNode], arrive: JumpTarget => Unit = _ => ()): Option[Vertex] =
    var (rest, labels, value) = (nodes, Set.empty[String], Option.empty[Vertex])
    while rest.nonEmpty do
      rest match
        case (target: JumpTarget) :: _ if isCase(target)            => arrive(target)
        case (target: JumpTarget) :: _                              => labels += target.name; label(target.name)
        case (local: Local) :: _                                    => declare(local)
        case next :: _ if !state.isReachable && !isJumpedInto(next) => ()
        case (assignment @ Assignment(target, alloc @ Operation(Operators.alloc, _))) :: (init: Call) :: _
            if init.name == Constructor =>
          value = Some(assign(assignment, target, alloc, construct(alloc, init)))
          rest = rest.tail
        case next :: _ =>
          value = statement(next, labels)
          // A label's statement may have been taken apart into assignments and then the loop or block itself.
          if !next.isCall then
            state = merge(state +: arrived(labels.map(name => Jump.Break(Some(name)))))
            labels = Set.empty
        case Nil => ()
      rest = rest.tail
    value

  def statement(node: AstNode, labels: Set[String] = Set.empty): Option[Vertex] = node match
    case structure: ControlStructure => control(structure, labels); None
    case exit: Return =>
      for operand <- children(exit).collect { case operand: Expression => expression(operand) } do
        link(link(operand, vertex(exit), Step.Copy), body.result, Step.Return)
      jump(Jump.Return)
      None
    case other: Expression => Some(expression(other))
    case _                 => None

  private def control(node: ControlStructure, labels: Set[String]): Unit =
    val parts           = children(node)
    val test            = node._conditionOut.collectAll[AstNode].nextOption()
    val position        = test.fold(-1)(parts.indexOf)
    val (before, after) = (parts.take(position), parts.drop(position + 1))
    def label           = parts.collectFirst { case named: JumpLabel => named.name }.orElse(labelIn(node.code))
    node.controlStructureType match
      case Kinds.IF =>
        sequence(before)
        val (yes, no) = branches(test)
        state = merge(Seq(from(yes)(sequence(after.take(1))), from(no)(sequence(after.drop(1)))))
      case Kinds.DO                  => loop(node, labels, None, before, Nil, testsLast = test)
      case Kinds.FOR if test.isEmpty =>
        // Without a condition between them, initialisers cannot be told from updates.
        perhaps(parts.dropRight(1))
        loop(node, labels, None, parts.takeRight(1), parts.dropRight(1))
      case Kinds.FOR =>
        sequence(before)
        loop(node, labels, test, after.takeRight(1), after.dropRight(1))
      case Kinds.WHILE =>
        sequence(before)
        val (otherwise, content) = after.partition(isKind(Kinds.ELSE))
        loop(node, labels, test, content, Nil)
        perhaps(otherwise)
      case Kinds.SWITCH | Kinds.MATCH => sequence(before); switch(test, after)
      case Kinds.TRY                  => attempt(node)
      case Kinds.THROW                => raise(node, parts)
      case Kinds.BREAK                => jump(Jump.Break(label))
      case Kinds.CONTINUE             => jump(Jump.Continue(label))
      case Kinds.GOTO                 => label.foreach(goto)
      case _                          => block(node)

  def isKind(kind: String)(node: AstNode): Boolean = node match
    case structure: ControlStructure => structure.controlStructureType == kind
    case _                           => false

  /** The state that lowering some code leads to from `start`. */
  def from(start: State)(lower: => Any): State =
    state = start
    lower
    state

  /** Lowers a condition, and gives the states in which it holds and in which it fails. */
  def branches(test: Option[AstNode]): (State, State) = test match
    case Some(call @ Operation(name @ (Operators.logicalAnd | Operators.logicalOr), List(left, right))) =>
      val (yes, no) = branches(Some(left))
      val isAnd     = name == Operators.logicalAnd
      state = if isAnd then yes else no
      val (bothYes, bothNo) = if state.isReachable then branches(Some(right)) else (state, state)
      if isAnd then (bothYes, merge(Seq(no, bothNo))) else (merge(Seq(yes, bothYes)), bothNo)
    case _ =>
      val known = test.flatMap(constant).flatMap(program.constants.toBoolean)
      test.foreach(statement(_))
      def when(outcome: Boolean) = if known.contains(!outcome) then State.Unreachable else state
      (when(true), when(false))

  private def perhaps(nodes: List[AstNode]): Unit = state = merge(Seq(state, from(state)(sequence(nodes))))

  private def loop(
      node: ControlStructure,
      labels: Set[String],
      test: Option[AstNode],
      content: List[AstNode],
      updates: List[AstNode],
      testsLast: Option[AstNode] = None
  ): Unit = if !test.flatMap(constant).flatMap(program.constants.toBoolean).contains(false) then
    val outer = jumps
    jumps = Nil
    repeated:
      val head         = openHead(node)
      val (enter, end) = if testsLast.isDefined then (state, State.Unreachable) else branches(test)
      val finished     = from(enter)(sequence(content))
      state = merge(finished +: arrived((labels.map(Option(_)) + None).map(Jump.Continue(_))))
      if test.isEmpty then perhaps(updates) else sequence(updates)
      val (again, left) =
        if testsLast.isDefined && state.isReachable then branches(testsLast) else (state, State.Unreachable)
      closeHead(head, again)
      state = merge(Seq(end, left) ++ arrived(Set(Jump.Break(None))))
    jumps ++= outer

  /** Gives each variable that `code` assigns a vertex that later values can be fed back into. */
  private def openHead(code: AstNode): Map[String, Vertex] =
    val assigned = descendants(code).collect:
      case Operation(name, (target: Identifier) :: _) if assigns(name) => target
    val head = assigned.distinctBy(_.name).map: target =>
      val value = vertex(None, typeOf(target))
      state.variables.get(target.name).foreach(old => link(old.vertex, value, Step.Copy))
      target.name -> value
    val kept = state.variables.transform((_, held) => held.copy(items = None))
    state = state.copy(variables = kept ++ head.map((name, value) => name -> Held(value)))
    head.toMap

  private def closeHead(head: Map[String, Vertex], end: State): Unit =
    for (name, held) <- end.variables; start <- head.get(name) if start ne held.vertex do
      link(held.vertex, start, Step.Copy)

  private def switch(subject: Option[AstNode], arms: List[AstNode]): Unit =
    val value = subject.flatMap(constant)
    subject.foreach(statement(_))
    val (entry, outer, parts) = (state, jumps, arms.flatMap(children))
    val cases = parts.zip(parts.drop(1).map(Option(_)) :+ None).collect:
      case (target: JumpTarget, next) if isCase(target) =>
        target -> next.filter(_ => target.name == "case").flatMap(constant)
    val default = cases.map(_._1).find(_.name == "default")
    val chosen = value.filter(_ => cases.forall((target, label) => label.isDefined || default.contains(target)))
      .map(known => cases.find(_._2.contains(known)).map(_._1).orElse(default))
    if cases.isEmpty then state = merge(entry +: arms.map(arm => from(entry)(statement(arm))))
    else
      jumps = Nil
      state = State.Unreachable
      sequence(parts, target => if chosen.forall(_.contains(target)) then state = merge(Seq(state, entry)))
      val skipped = Option.when(chosen.getOrElse(default).isEmpty)(entry)
      state = merge(state +: arrived(Set(Jump.Break(None))) :++ skipped)
      jumps ++= outer

  private def isCase(target: JumpTarget) = target.name == "case" || target.name == "default"

  def jump(kind: Jump): Unit =
    jumps ::= kind -> state
    state = State.Unreachable

  private def arrived(kinds: Set[Jump]): List[State] =
    val (here, later) = jumps.partition((kind, _) => kinds(kind))
    jumps = later
    here.map(_._2)

  private def labelIn(code: String): Option[String] = code.stripSuffix(";").trim.split("\\s+") match
    case Array("break" | "continue" | "goto", name) => Some(name)
    case _                                          => None

  private def goto(name: String): Unit = gotoHeads.get(name) match
    case Some(head) =>
      closeHead(head, state)
      state = State.Unreachable
    case None => jump(Jump.Goto(name))

  private def label(name: String): Unit =
    val forward = arrived(Set(Jump.Goto(name)))
    state = merge(state +: forward)
    if gotos.count(_ == name) > forward.size then
      startRepeating()
      gotoHeads += name -> openHead(method)

  private def isJumpedInto(node: AstNode): Boolean = gotos.nonEmpty && descendants(node).exists:
    case target: JumpTarget => jumps.exists(_._1 == Jump.Goto(target.name))
    case _                  => false

  private lazy val gotos: Seq[String] =
    if !program.dialect.hasGoto then Nil
    else descendants(method).filter(isKind(Kinds.GOTO)).flatMap(node => labelIn(node.code))
