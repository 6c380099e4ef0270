package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ControlStructureTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax

import scala.collection.mutable

/** A typestate analysis on the syntax tree: does an object receive one of `setters` on every path before it is used?
  *
  * Exceptions are ignored. An object that escapes to where it cannot be tracked counts as used.
  */
private[query] final class ConfigurationAnalysis(index: SourceIndex, setters: Set[AstNode]):
  import ConfigurationAnalysis.*

  private val creationResults = mutable.HashMap.empty[Call, Boolean]
  private val summaries       = mutable.HashMap.empty[(Method, Declaration), Effect]

  def isConfigured(creation: Call): Boolean = memoize(creationResults, creation, false):
    val tracker = Tracker(Some(creation), mutable.Set.empty)
    Syntax.enclosingMethod(creation).map(tracker.evaluateMethod(_, isPending = false)).exists:
      case Effect.Configures => tracker.hasSetter
      case Effect.Uses       => false
      case Effect.Neutral =>
        val fields = tracker.aliases.collect { case field: Member => field }
        if fields.isEmpty then tracker.hasSetter else fields.forall(isConfiguredLater)

  /** A field that outlives its initialiser is configured by a lifecycle callback, or by each method that uses it. */
  private def isConfiguredLater(field: Member): Boolean =
    val reads   = index.semantics.hierarchy.getAccesses(field).filterNot(isAssignmentTarget)
    val effects = reads.flatMap(Syntax.enclosingMethod).distinct.map(method => method -> summarize(method, field))
    val setups  = effects.collect { case (method, Effect.Configures) => method }
    setups.exists(isLifecycleCallback) || setups.nonEmpty && effects.forall(_._2 != Effect.Uses)

  private def isLifecycleCallback(method: Method): Boolean = index.at(method).as[Routine].exists: routine =>
    val names = routine.overridden.flatMap(_.simple) ++ routine.annotations.map(_.name)
    names.exists(LifecycleName.matches)

  /** The effect of `method` on the unconfigured object in a parameter or field. */
  private def summarize(method: Method, variable: Declaration): Effect =
    memoize(summaries, (method, variable), Effect.Neutral):
      val tracker = Tracker(None, mutable.Set(variable))
      tracker.evaluateMethod(method, isPending = true) match
        case Effect.Configures if !tracker.hasSetter                                                => Effect.Neutral
        case Effect.Neutral if tracker.aliases.exists(alias => alias != variable && isField(alias)) => Effect.Uses
        case effect                                                                                 => effect

  private def getCallees(call: Call): Seq[Method] = index.at(call).as[CallSite].flatMap(_.targets).map(_.node)

  private def resolveVariable(node: AstNode): Option[Declaration] = node match
    case identifier: Identifier => identifier.refsTo.nextOption()
    case access: Call           => index.semantics.hierarchy.resolveField(access)
    case _                      => None

  /** Tracks one object through one method. `isPending` means that it exists, unconfigured, on some path. */
  private final class Tracker(creation: Option[Call], val aliases: mutable.Set[Declaration]):
    var hasSetter               = false
    private var isUsed          = false
    private var isPendingAtExit = false
    private var isPendingAtJump = false

    def evaluateMethod(method: Method, isPending: Boolean): Effect =
      val isPendingAtEnd = evaluateAll(method.astChildren.isBlock.toList, isPending)
      if isUsed then Effect.Uses else if isPendingAtEnd || isPendingAtExit then Effect.Neutral else Effect.Configures

    private def evaluateAll(nodes: List[AstNode], isPending: Boolean): Boolean =
      nodes.foldLeft(isPending)((state, node) => evaluate(node, state))

    /** Returns `isPending` after `node`. */
    private def evaluate(node: AstNode, isPending: Boolean): Boolean =
      def evaluateChildren() = evaluateAll(Syntax.children(node), isPending)
      node match
        case _: Method | _: TypeDecl => isPending
        case call: Call if creation.contains(call) =>
          if call.name != Syntax.Constructor then applyEffect(getEffect(call, isFresh = true))
          else
            aliases ++= call.argumentOption(0).flatMap(resolveVariable)
            true
        case _ if isPending && resolveVariable(node).exists(aliases) => applyEffect(getEffect(node, isFresh = false))
        case _: Return =>
          val isPendingAfterValue = evaluateChildren()
          isPendingAtExit ||= isPendingAfterValue
          false
        case _: Call | _: ControlStructure if index.at(node).kind == "throw" =>
          evaluateChildren()
          false
        case structure: ControlStructure              => evaluateStructure(structure, isPending)
        case call: Call if BranchOperators(call.name) => evaluateBranches(call, isPending)
        case call: Call                               => evaluateChildren() && applyEffect(getEffectOnFields(call))
        case lambda: MethodRef if isPending =>
          val names = Syntax.targets(lambda).flatMap(Syntax.descendants).collect { case id: Identifier => id.name }
          applyEffect(if aliases.exists(alias => names.contains(alias.name)) then Effect.Uses else Effect.Neutral)
        case _ => evaluateChildren()

    private def applyEffect(effect: Effect): Boolean =
      hasSetter ||= effect == Effect.Configures
      isUsed ||= effect == Effect.Uses
      effect == Effect.Neutral

    private def evaluateBranches(node: AstNode, isPending: Boolean): Boolean =
      val (condition, branches) = Syntax.children(node).splitAt(1)
      val isPendingAtBranch     = evaluateAll(condition, isPending)
      branches.map(evaluate(_, isPendingAtBranch)).contains(true) || branches.size < 2 && isPendingAtBranch

    private def evaluateStructure(structure: ControlStructure, isPending: Boolean): Boolean =
      import ControlStructureTypes.*
      val children = Syntax.children(structure)
      structure.controlStructureType match
        case IF => evaluateBranches(structure, isPending)
        case TRY =>
          val (catches, others)  = children.drop(1).partition(index.at(_).kind == "catch")
          val isPendingAfterBody = evaluateAll(children.take(1), isPending)
          evaluateAll(others, catches.map(evaluate(_, isPendingAfterBody)).contains(true) || isPendingAfterBody)
        case SWITCH =>
          val isPendingAtArm = evaluateAll(children.take(1), isPending)
          val arms           = children.drop(1).flatMap(Syntax.children)
          mergeJumps(arms.map(evaluate(_, isPendingAtArm)).contains(true) || isPendingAtArm)
        case FOR | WHILE | DO =>
          mergeJumps(evaluateAll(children, isPending) || isPending && !iteratesOverSettings(structure))
        case BREAK | CONTINUE =>
          isPendingAtJump ||= isPending
          false
        case _ => evaluateAll(children, isPending)

    private def mergeJumps(evaluateBody: => Boolean): Boolean =
      val outerState = isPendingAtJump
      isPendingAtJump = false
      try evaluateBody || isPendingAtJump
      finally isPendingAtJump = outerState

    /** A loop that supplies a setter's argument has run for that argument. */
    private def iteratesOverSettings(loop: ControlStructure): Boolean =
      val nodes         = Syntax.descendants(loop)
      val loopVariables = nodes.filter(isAssignmentTarget).flatMap(resolveVariable).toSet -- aliases
      nodes.filter(setters).flatMap(Syntax.descendants).flatMap(resolveVariable).exists(loopVariables)

    /** Only callees in the file of `call` are searched for the tracked fields. */
    private def getEffectOnFields(call: Call): Effect =
      val effects = aliases.toSeq.filter(isField).map: field =>
        val callees = getCallees(call).filter(_.filename == index.at(call).methods.head.node.filename)
        if callees.isEmpty then Effect.Neutral else mergeEffects(callees.map(summarize(_, field)))
      effects.maxByOption(_.ordinal).getOrElse(Effect.Neutral)

    /** The effect of the expression around `value`. `isFresh` means that no other variable holds the object. */
    private def getEffect(value: AstNode, isFresh: Boolean): Effect = (value, Syntax.parent(value)) match
      case _ if isAssignmentTarget(value)                                 => Effect.Neutral
      case (_, Some(block: Block)) if Expressions.written(block) != block => getEffect(block, isFresh = true)
      case (_, Some(_: Return)) if creation.nonEmpty =>
        val callSites = index.at(value).methods.take(1).flatMap(index.calls.callSites).map(_.node)
        val isSafe = callSites.nonEmpty && callSites.forall:
          case call: Call => isConfigured(call)
          case _          => false
        if isSafe && !aliases.exists(isField) then Effect.Configures else Effect.Uses
      case (_, Some(Syntax.Assignment(target, _))) =>
        val alias = resolveVariable(target).filter(isFresh || isAssignedOnce(_, value))
        aliases ++= alias
        if alias.isEmpty then Effect.Uses else Effect.Neutral
      case (argument: Expression, Some(call: Call)) =>
        if call.name == Operators.cast || isFresh && call.name == Operators.conditional then getEffect(call, isFresh)
        else if Comparisons(call.name) then Effect.Neutral
        else if argument.argumentIndex == 0 then getEffectOnReceiver(call, isFresh)
        else
          val parameters = getCallees(call).flatMap(_.parameter.index(argument.argumentIndex))
          if parameters.isEmpty then Effect.Uses
          else mergeEffects(parameters.map(parameter => summarize(parameter.method, parameter)))
      case _ => Effect.Uses

    private def getEffectOnReceiver(call: Call, isFresh: Boolean): Effect =
      if setters(call) then Effect.Configures
      else if ComponentGetterName.matches(call.name) && call.argument.size == 1 then getEffect(call, isFresh)
      else if AccessorName.matches(call.name) then Effect.Neutral
      else Effect.Uses

    private def isAssignedOnce(variable: Declaration, location: AstNode): Boolean =
      val nodes = Syntax.enclosingMethod(location).toSeq.flatMap(Syntax.descendants)
      nodes.count(node => isAssignmentTarget(node) && resolveVariable(node).contains(variable)) == 1

private object ConfigurationAnalysis:
  /** What code does to an unconfigured object, in ascending order of precedence. */
  private enum Effect:
    case Neutral, Configures, Uses

  private val BranchOperators = Set(Operators.conditional, Operators.logicalAnd, Operators.logicalOr)
  private val Comparisons     = Set(Operators.equals, Operators.notEquals, Operators.instanceOf)

  private val AccessorName  = "(get|set|is|add).*".r
  private val LifecycleName = "init|afterPropertiesSet|PostConstruct".r

  /** To configure a component of an object, such as the reader of a parser, is to configure the object. */
  private val ComponentGetterName = "get(?!Class$).+".r

  /** The effect of a call that dispatches to any one of several methods. */
  private def mergeEffects(effects: Seq[Effect]): Effect =
    if effects.contains(Effect.Uses) then Effect.Uses else effects.minBy(_.ordinal)

  private def isField(variable: Declaration): Boolean = variable.isInstanceOf[Member]

  private def isAssignmentTarget(node: AstNode): Boolean = Syntax.parent(node).exists:
    case Syntax.Assignment(target, _) => target == node
    case _                            => false

  /** A recursive request for `key` gets `provisional`. */
  private def memoize[K, V](cache: mutable.Map[K, V], key: K, provisional: V)(compute: => V): V =
    if !cache.contains(key) then
      cache(key) = provisional
      cache(key) = compute
    cache(key)
