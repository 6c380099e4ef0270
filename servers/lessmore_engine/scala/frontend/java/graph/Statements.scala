package lessmore.frontend.java.graph

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.`type`.UnionType
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.nodeTypes.SwitchNode
import com.github.javaparser.ast.stmt.*
import io.joern.javasrc2cpg.astcreation.ExpectedType
import io.joern.x2cpg.Ast
import io.joern.x2cpg.utils.AstPropertiesUtil.*
import io.shiftleft.codepropertygraph.generated.ControlStructureTypes.*
import io.shiftleft.codepropertygraph.generated.Operators
import io.shiftleft.codepropertygraph.generated.nodes.{NewCall, NewControlStructure, NewJumpLabel, NewLocal}
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.isSwitchOutcome

import java.util.Optional
import scala.jdk.OptionConverters.*

/** The control structures that Joern leaves out, or of which it loses a part. */
private trait Statements extends Variables:
  /** The variable that takes the value of each switch expression. */
  private val outcomes = nodeMap[NewLocal]

  override def astsForExpression(expression: Expression, expected: ExpectedType): Seq[Ast] = expression match
    case switch: SwitchExpr =>
      val outcome = temporary(switch, "switch", typeName(switch))
      outcomes(switch) = outcome
      val label = Option.when(switch.subtree().exists(isDistantYield))(jumpTarget(switch, outcome.name))
      val steps = Ast(outcome) :: label.toList ::: List(switchOver(switch), use(switch, outcome))
      Seq(blockAst(blockNode(switch, code(switch), outcome.typeFullName), steps))
    case _ => super.astsForExpression(expression, expected)

  override def astsForStatement(statement: Statement): Seq[Ast] = statement match
    case switch: SwitchStmt                          => Seq(switchOver(switch))
    case exit: YieldStmt                             => yielding(exit, exit.getExpression)
    case arm: ExpressionStmt if isSwitchOutcome(arm) => yielding(arm, arm.getExpression)
    case exit: BreakStmt                             => Seq(writtenJump(exit, BREAK, exit.getLabel))
    case exit: ContinueStmt                          => Seq(writtenJump(exit, CONTINUE, exit.getLabel))
    case labelled: LabeledStmt =>
      val steps = astsForStatement(labelled.getStatement)
      steps.dropRight(1) ++ (jumpTarget(labelled, labelled.getLabel.asString) +: steps.takeRight(1))
    case loop: ForStmt     => Seq(inScope(countingLoop(loop)))
    case loop: ForEachStmt => eachLoop(loop)
    case attempt: TryStmt  => inScope(tryCatch(attempt))
    case check: AssertStmt =>
      val operands = (check.getCheck +: check.getMessage.toScala.toSeq).map(value)
      Seq(written(operator(check, "assert", code(check), "void", operands*), check))
    case _: ReturnStmt | _: ThrowStmt =>
      val asts = super.astsForStatement(statement)
      written(asts.last, statement)
      asts
    case _ => super.astsForStatement(statement)

  private def jumpTarget(at: Node, name: String): Ast = Ast(jumpTargetNode(at, name, name))

  private def jump(at: Node, kind: String, code: String, label: Option[String]): Ast =
    val labels = label.toSeq.map(name => Ast(NewJumpLabel().name(name).code(name)))
    Ast(controlStructureNode(at, kind, code)).withChildren(labels)

  private def writtenJump(exit: Statement, kind: String, label: Optional[SimpleName]): Ast =
    jump(exit, kind, code(exit), label.toScala.map(_.asString))

  private def impliedBreak(at: Node, label: Option[String] = None): Ast = generated(jump(at, BREAK, "break;", label))

  private def switchOver(switch: Node & SwitchNode): Ast = inScope:
    val hasPatterns = switch.getEntries.all.exists(_.getLabels.all.exists(_.isPatternExpr))
    val (selector, subject) =
      if hasPatterns then evaluatedOnce(switch.getSelector) else (value(switch.getSelector), () => Ast())
    val arms = block(switch, switch.getEntries.all.flatMap(arm(_, subject)))
    val node = controlStructureNode(switch, SWITCH, s"switch (${code(switch.getSelector)})")
    controlStructureAst(node, Some(selector), Seq(arms))

  private def arm(entry: SwitchEntry, subject: () => Ast): Seq[Ast] =
    val default = Option.when(entry.getLabels.isEmpty || entry.isDefault)(jumpTarget(entry, "default"))
    val labels = entry.getLabels.all.flatMap: label =>
      Ast(jumpTargetNode(label, "case", code(label))) +: Option.unless(label.isPatternExpr)(value(label)).toSeq
    val patterns = entry.getLabels.all.collect { case pattern: PatternExpr => matches(pattern, subject) }
    val anyPattern = patterns.reduceOption: (left, right) =>
      val text = s"${left.rootCodeOrEmpty} || ${right.rootCodeOrEmpty}"
      operator(entry, Operators.logicalOr, text, "boolean", left, right)
    val declared = patternLocals()
    val guard    = entry.getGuard.toScala.map(value)
    exposePatterns(entry.getGuard.toScala.toSeq)
    val endsItself = entry.getType == SwitchEntry.Type.STATEMENT_GROUP ||
      entry.getType == SwitchEntry.Type.EXPRESSION && entry.parent.isInstanceOf[SwitchExpr]
    val body = entry.getStatements.all.flatMap(astsForStatement) ++ Option.unless(endsItself)(impliedBreak(entry))
    val guarded = (anyPattern.toSeq ++ guard).foldRight(body): (condition, rest) =>
      val test = controlStructureNode(entry, IF, s"if (${condition.rootCodeOrEmpty})")
      Seq(generated(controlStructureAst(test, Some(condition), Seq(block(entry, rest)))))
    default.toSeq ++ labels ++ Option.when(guarded.nonEmpty)(block(entry, declared ++ guarded))

  private def exposePatterns(conditions: Seq[Node]): Unit =
    val patterns = conditions.flatMap(_.subtree()).collect { case found: TypePatternExpr => found }
    scopes.addLocalsForPatternsToEnclosingBlock(patterns.toList)

  private def patternLocals(): Seq[Ast] = scopes.enclosingMethod.get.getAndClearUnaddedPatternLocals().map(Ast(_))

  private def yielding(exit: Statement, outcome: Expression): Seq[Ast] =
    val variable = exit.ancestors.flatMap(outcomes.get).next()
    val label    = Option.when(isDistantYield(exit))(variable.name)
    Seq(assign(outcome, variable, value(outcome)), impliedBreak(exit, label))

  /** A plain `break` would leave only the loop or switch statement that lies between a `yield` and its expression. */
  private def isDistantYield(node: Node): Boolean =
    node.isInstanceOf[YieldStmt] && node.ancestors.takeWhile(!_.isInstanceOf[SwitchExpr]).exists(isBreakable)

  /** Joern's control flow finds the parts of a `for` by position, so each must be exactly one node. */
  private def countingLoop(loop: ForStmt): Ast =
    def translated(expressions: Seq[Expression]) = expressions.flatMap(astsForExpression(_, ExpectedType.empty))
    val (locals, start) = translated(loop.getInitialization.all).partition(_.root.exists(_.isInstanceOf[NewLocal]))
    val test            = loop.getCompare.toScala.toSeq
    val condition       = test.map(value)
    exposePatterns(test)
    val step   = translated(loop.getUpdate.all)
    val header = Seq(loop.getInitialization.all, test, loop.getUpdate.all).map(_.map(code).mkString(", "))
    val body = loop.getBody match
      case braced: BlockStmt => astForBlockStatement(braced)
      case single            => block(single, astsForStatement(single))
    forAst(controlStructureNode(loop, FOR, header.mkString("for (", "; ", ")")), locals, start, condition, step, body)

  private def eachLoop(loop: ForEachStmt): Seq[Ast] =
    val asts     = super.astsForStatement(loop)
    val variable = loop.getVariableDeclarator
    val lowered  = asts.last.nodes
    for case node: NewControlStructure <- asts.last.root do
      node.code(code(loop)).lineNumber(line(loop)).columnNumber(column(loop))
    lowered.collect { case step: NewCall if step.code == "<empty>" => step }.foreach(_.code(code(loop)))
    val declared = lowered.collectFirst { case node: NewLocal if node.name == variable.getNameAsString => node }.get
    written(declared, variable).code(declarationCode(variable))
    declared.lineNumber(line(variable)).columnNumber(column(variable))
    asts.init :+ asts.last.merge(Ast(declared).withChildren(annotations(loop.getVariable)))

  private def tryCatch(attempt: TryStmt): Seq[Ast] =
    val resources = attempt.getResources.all.flatMap(astsForExpression(_, ExpectedType.empty))
    val body      = astForBlockStatement(attempt.getTryBlock, "try")
    val handlers  = attempt.getCatchClauses.all.map(clause => inScope(handler(clause)))
    val cleanUp = attempt.getFinallyBlock.toScala.map: statements =>
      Ast(controlStructureNode(statements, FINALLY, "finally")).withChild(astForBlockStatement(statements, "finally"))
    resources :+ tryCatchAst(controlStructureNode(attempt, TRY, "try"), body, handlers, cleanUp)

  private def handler(clause: CatchClause): Ast =
    val parameter = clause.getParameter
    val variable  = local(parameter)
    val types = parameter.getType match
      case union: UnionType => union.getElements.all
      case single           => Seq(single)
    val header = s"catch (${types.mkString(" | ")} ${variable.name})"
    val caught = operator(parameter, "<operator>.caught", header, variable.typeFullName, types.map(typeRef)*)
    val start  = Seq(Ast(variable).withChildren(annotations(parameter)), assign(parameter, variable, caught))
    Ast(controlStructureNode(clause, CATCH, header)).withChild(astForBlockStatement(clause.getBody, prefixAsts = start))

private def isBreakable(node: Node): Boolean = node match
  case _: ForStmt | _: ForEachStmt | _: WhileStmt | _: DoStmt | _: SwitchStmt => true
  case _                                                                      => false
