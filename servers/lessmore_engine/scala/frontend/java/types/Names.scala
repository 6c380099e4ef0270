package lessmore.frontend.java.types

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.{CallableDeclaration, Parameter, VariableDeclarator}
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.expr.BinaryExpr.Operator.{AND, OR}
import com.github.javaparser.ast.nodeTypes.SwitchNode
import com.github.javaparser.ast.stmt.*
import lessmore.frontend.java.syntax.*

import scala.jdk.CollectionConverters.*
import scala.jdk.OptionConverters.*

type LocalVariable = VariableDeclarator | Parameter | TypePatternExpr

/** What a simple or dotted name in an expression refers to. */
enum Meaning:
  case Local(declaration: LocalVariable)

  /** `enclosing` is the surrounding class through which a bare name reaches the field. */
  case Field(field: FieldInfo, typ: Ty, enclosing: Option[SourceClass] = None)
  case TypeName(typ: Ty)
  case Package(name: String)
  case Unresolved

/** Java's scoping rules for variables. */
private trait Names:
  this: Typer =>

  private val meanings = nodeMap[Meaning]

  def meaning(expression: Expression): Meaning = memoised(meanings, expression, Meaning.Unresolved):
    expression match
      case name: NameExpr          => caseLabel(name).orElse(variable(name)).getOrElse(qualifier(name))
      case access: FieldAccessExpr => member(access)
      case typ: TypeExpr           => Meaning.TypeName(project.resolve(typ.getType))
      case _                       => Meaning.Unresolved

  private def caseLabel(name: NameExpr): Option[Meaning] = name.parent match
    case entry: SwitchEntry if entry.getLabels.all.exists(_ eq name) =>
      val selector = typeOf(entry.parent.asInstanceOf[SwitchNode].getSelector)
      field(selector, name.getNameAsString).filter(_.typ == selector.erased)
    case _ => None

  private def variable(use: NameExpr): Option[Meaning] =
    val name = use.getNameAsString
    val found = use.pathOutwards.flatMap: (node, child) =>
      project.bodyOf(node, child) match
        case Some(owner) => field(owner.ownType, name).filter(belongsTo(owner)).map(_.copy(enclosing = Some(owner)))
        case None        => visibleIn(node, child).find(_.identifier == name).map(Meaning.Local(_))
    found.nextOption().orElse:
      val (named, wildcards) = project.importsAt(use).staticOwners(name)
      def ofLibrary          = named.find(!_.isFullyKnown).filterNot(_ => looksLikeType(name))
      (named ++ wildcards).flatMap(owner => field(ClassType(owner), name)).headOption.orElse:
        ofLibrary.map(owner => Meaning.Field(FieldInfo(owner, name, Unknown, isStatic = true), Unknown))

  /** A private field is not inherited, so it hides no variable of the same name. */
  private def belongsTo(owner: SourceClass)(found: Meaning.Field): Boolean =
    found.field.owner == owner || !found.field.node.exists(Modifiers.of(_)("PRIVATE"))

  private def field(receiver: Ty, name: String): Option[Meaning.Field] =
    val found = receiver.classes.iterator.flatMap(_.info.lineage).flatMap(_.info.declaredField(name)).nextOption()
    found.map(field => Meaning.Field(field, field.typ.substitute(receiver.seenAs(field.owner).get.bindings)))

  private def qualifier(use: NameExpr): Meaning =
    val name = use.getNameAsString
    if !qualifies(use) then Meaning.Unresolved
    else
      project.visibleType(name, use).orElse(Option.when(looksLikeType(name))(ClassType(LibraryClass(name)))) match
        case Some(typ) => Meaning.TypeName(typ)
        case None      => if name.head.isLower then Meaning.Package(name) else Meaning.Unresolved

  private def member(access: FieldAccessExpr): Meaning =
    val name = access.getNameAsString
    meaning(access.getScope) match
      case _ if !qualifies(access) => field(typeOf(access.getScope), name).getOrElse(Meaning.Unresolved)
      case Meaning.Package(prefix) if name.head.isLower => Meaning.Package(s"$prefix.$name")
      case Meaning.Package(prefix) => Meaning.TypeName(ClassType(project.importsAt(access).qualified(s"$prefix.$name")))
      case Meaning.TypeName(outer @ ClassType(info, _)) =>
        def nested = Some(project.nestedClass(info, name)).filter(!_.isInstanceOf[LibraryClass] || looksLikeType(name))
        field(outer, name).orElse(nested.map(found => Meaning.TypeName(ClassType(found)))).getOrElse(Meaning.Unresolved)
      case _ => field(typeOf(access.getScope), name).getOrElse(Meaning.Unresolved)

  /** Only a name in front of a dot or `::` can be that of a type or a package. */
  private def qualifies(name: Expression): Boolean = name.parent match
    case call: MethodCallExpr                        => call.getScope.orElse(null) eq name
    case _: FieldAccessExpr | _: MethodReferenceExpr => true
    case _                                           => false

  /** The variables that a node brings into scope for one of its children. */
  private def visibleIn(node: Node, child: Node): Iterator[LocalVariable] =
    def before[N <: Node](siblings: java.util.List[N]) = siblings.iterator.asScala.takeWhile(_ ne child)
    def unless(excluded: Node)(found: => IterableOnce[LocalVariable]) =
      if child eq excluded then Iterator.empty else found.iterator
    def inBranch(condition: Expression, whenTrue: Node) = unless(condition)(boundIf(child eq whenTrue)(condition))
    node match
      case block: BlockStmt => before(block.getStatements).flatMap(introducedBy)
      case entry: SwitchEntry =>
        val guard    = entry.getGuard.toScala.filter(_ ne child).toSeq
        val patterns = entry.getLabels.all.flatMap(bound) ++ guard.flatMap(boundIf(true))
        patterns.iterator ++ before(entry.getStatements).flatMap(introducedBy)
      case switch: SwitchNode =>
        unless(switch.getSelector)(before(switch.getEntries).flatMap(_.getStatements.all).flatMap(introducedBy))
      case declaration: VariableDeclarationExpr =>
        before(declaration.getVariables) ++ declaration.getVariables.all.find(_ eq child)
      case callable: CallableDeclaration[?] => callable.getParameters.iterator.asScala
      case lambda: LambdaExpr               => lambda.getParameters.iterator.asScala
      case clause: CatchClause              => Iterator(clause.getParameter)
      case loop: ForEachStmt                => unless(loop.getIterable)(declaredBy(loop.getVariable))
      case attempt: TryStmt if child.isInstanceOf[Expression] || (child eq attempt.getTryBlock) =>
        before(attempt.getResources).flatMap(declaredBy)
      case loop: ForStmt =>
        val test = loop.getCompare.toScala.filter(_ ne child)
        before(loop.getInitialization).flatMap(declaredBy) ++ test.toSeq.flatMap(boundIf(true))
      case loop: WhileStmt         => unless(loop.getCondition)(boundIf(true)(loop.getCondition))
      case choice: IfStmt          => inBranch(choice.getCondition, choice.getThenStmt)
      case choice: ConditionalExpr => inBranch(choice.getCondition, choice.getThenExpr)
      case both: BinaryExpr if both.getOperator == AND || both.getOperator == OR =>
        unless(both.getLeft)(boundIf(both.getOperator == AND)(both.getLeft))
      case _ => Iterator.empty

  private def declaredBy(expression: Expression): Seq[LocalVariable] = expression match
    case declaration: VariableDeclarationExpr => declaration.getVariables.all
    case _                                    => Nil

  /** The variables that a statement leaves in scope for those after it. */
  private def introducedBy(statement: Statement): Seq[LocalVariable] = statement match
    case plain: ExpressionStmt                                      => declaredBy(plain.getExpression)
    case choice: IfStmt if jumps(choice.getThenStmt)                => boundIf(false)(choice.getCondition)
    case choice: IfStmt if choice.getElseStmt.toScala.exists(jumps) => boundIf(true)(choice.getCondition)
    case loop: WhileStmt                                            => boundIf(false)(loop.getCondition)
    case loop: DoStmt                                               => boundIf(false)(loop.getCondition)
    case _                                                          => Nil

  private def jumps(statement: Statement): Boolean = statement match
    case block: BlockStmt => block.getStatements.getLast.toScala.exists(jumps)
    case choice: IfStmt   => jumps(choice.getThenStmt) && choice.getElseStmt.toScala.exists(jumps)
    case _: ReturnStmt | _: ThrowStmt | _: BreakStmt | _: ContinueStmt | _: YieldStmt => true
    case _                                                                            => false

  /** The pattern variables that are assigned when a condition has the given outcome. */
  private def boundIf(outcome: Boolean)(condition: Expression): Seq[LocalVariable] = condition match
    case test: InstanceOfExpr if outcome => test.getPattern.toScala.toSeq.flatMap(bound)
    case enclosed: EnclosedExpr          => boundIf(outcome)(enclosed.getInner)
    case negation: UnaryExpr             => boundIf(!outcome)(negation.getExpression)
    case both: BinaryExpr if both.getOperator == (if outcome then AND else OR) =>
      boundIf(outcome)(both.getLeft) ++ boundIf(outcome)(both.getRight)
    case _ => Nil

  private def bound(pattern: Expression): Seq[LocalVariable] = pattern match
    case variable: TypePatternExpr => Seq(variable)
    case record: RecordPatternExpr => record.getPatternList.all.flatMap(bound)
    case _                         => Nil
