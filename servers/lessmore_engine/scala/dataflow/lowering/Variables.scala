package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ModifierTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.DeclarationEffect
import lessmore.semantics.Syntax.*

/** Lowers reads of and assignments to variables, fields and array elements. */
private trait Variables:
  self: Lowering =>

  private val indexAccesses = Set(Operators.indexAccess, Operators.indirectIndexAccess)

  def constant(node: AstNode): Option[Any] =
    program.constants.fold(node, name => state.variables.get(name).flatMap(_.constant))

  def declare(local: Local): Unit = if local.closureBindingId.isEmpty then
    program.dialect.declarationEffect match
      case DeclarationEffect.Unbind   => state = state.copy(variables = state.variables - local.name)
      case DeclarationEffect.Allocate => state = state.bind(local.name, Held(temporary()))
      case DeclarationEffect.NoEffect => ()

  private def resolveGlobal(name: String): Option[Label.Static] =
    program.scopes.resolveGlobal(method, name).map(global => Label.Static(global.name, global.module))

  def read(identifier: Identifier): Vertex =
    val (name, value) = (program.scopes.getVariableName(identifier), vertex(identifier))
    (resolveGlobal(name), state.variables.get(name)) match
      case (Some(global), _) if isImport(global) => derive(Seq(load(statics, global)), value)
      case (Some(global), _)                     => load(statics, global, value)
      case (_, Some(held)) =>
        if !keepsPositions(identifier) then forgetItems(name)
        same(held.vertex, value)
      case _ if name.endsWith(".this") => outerObject(name.stripSuffix(".this")).fold(value)(same(_, value))
      case _ =>
        for case (exception, false) <- caught if name.headOption.exists(_.isLower) do same(exception, value)
        value

  /** Whether a name is that of a class or module rather than of a value. */
  def isNamespace(node: AstNode): Boolean = node match
    case _: TypeRef => true
    case identifier: Identifier =>
      val name = program.scopes.getVariableName(identifier)
      resolveGlobal(name) match
        case Some(global) => isImport(global) && identifier.typeFullName.endsWith("<module>")
        case None =>
          !state.variables.contains(name) && name.headOption.exists(_.isUpper) && !name.endsWith(".this")
    case _ => false

  private def isImport(global: Label.Static) = program.dialect.hasModuleScopes && global.owner.isEmpty

  private def outerObject(simpleName: String): Option[Vertex] = state.variables.get("this").map: held =>
    def isWanted(typeName: String) = typeName.split("[.$]").lastOption.contains(simpleName.split('.').last)
    def climb(value: Vertex, typeName: String): Vertex = program.hierarchy.findField(typeName, Label.OuterField) match
      case Some(outer) if !isWanted(typeName) && typeOf(outer) != typeName =>
        climb(load(value, Label.Field(outer.name, outer.typeDecl.fullName)), typeOf(outer))
      case _ => value
    climb(held.vertex, method.typeDecl.fold("")(_.fullName))

  /** Lowers the object of a field or element access, and gives it with the part that is meant. */
  def part(access: AstNode): Option[(Vertex, Label)] = access match
    case call @ FieldAccess(base, name) =>
      val member = program.hierarchy.resolveField(call).filter(_ => program.dialect.hasDeclaredFields)
      val owner  = member.fold(selfType(base))(_.typeDecl.fullName)
      val holder = expression(base)
      if program.dialect.hasStaticFields && member.exists(has(_, ModifierTypes.STATIC)) then
        Some((statics, Label.Static(name, owner)))
      else Some((holder, Label.Field(name, owner)))
    case Operation(name, base :: index :: _) if indexAccesses(name) =>
      val holder = expression(base)
      val label  = keyed(constant(index))
      expression(index)
      Some((holder, label))
    case _ => None

  def keyed(key: Option[Any]): Label = key match
    case Some(index: Int) if index >= Limits.MaxConstantIndex                => Label.Element
    case Some(index: Int) if index < 0 && program.dialect.hasNegativeIndexes => Label.Element
    case _                                                                   => key.fold(Label.Element)(Label.Keyed(_))

  private def selfType(base: Expression): String = base match
    case self: Identifier if program.dialect.receiverParameter.contains(self.name) => declaringType
    case _                                                                         => ""

  private def declaringType =
    Some(method.fullName.stripSuffix(s".${method.name}")).filter(
      program.hierarchy.findDeclaration(_).isDefined
    ).getOrElse("")

  /** Lowers `target = source`, where `value` lowers the right side. */
  def assign(node: Call, target: Expression, source: AstNode, value: => Vertex): Vertex =
    val known  = constant(source)
    val result = value
    update(node, target, result, known, freshItems(result))

  /** Lowers `target += operand` and the like. */
  def modify(node: Call, target: Expression, operands: List[Expression]): Vertex =
    val amount = operands.headOption.fold(Option[Any](1))(constant)
    val known =
      for
        operator <- Variables.arithmetic.get(node.name)
        old      <- constant(target)
        change   <- amount
        result   <- program.constants.foldBinary(operator, old, change)
      yield result
    val values = (target :: operands).map(expression)
    val result = update(node, target, derive(values, vertex(None, typeOf(target))), known, None)
    // The target has been lowered twice, so what it counts up, as in `cells[at++] += 1`, is no longer known.
    for case counter: Identifier <- descendants(target); held <- state.variables.get(counter.name) do
      state = state.bind(counter.name, held.copy(constant = None))
    result

  private def update(node: Call, target: Expression, value: Vertex, known: Option[Any], items: Option[Vector[Vertex]]) =
    // The frontend gives a generated assignment's field the type of its holder.
    val targetType = target match
      case access @ FieldAccess(_, _) => program.hierarchy.resolveField(access).fold(typeOf(target))(typeOf)
      case _                          => typeOf(target)
    def assigned() = same(same(value, vertex(Some(node), value.typeName)), vertex(Some(target), targetType))
    def put(holder: Vertex, label: Label) =
      val result = assigned()
      store(result, if label == Label.Element then holder else erase(holder, label), label, node)
      result
    target match
      case variable: Identifier =>
        resolveGlobal(variable.name).map(put(statics, _)).getOrElse:
          val result   = assigned()
          val isStable = !program.dialect.hasIndirectAssignment
          val kept     = known.filter(_ => isStable).flatMap(program.constants.convert(typeOf(variable)))
          state = state.bind(variable.name, Held(result, kept, items))
          if isSharedWithCaller(variable) then overwriteWhole(result, entryValues(variable.name), node)
          result
      case _ =>
        part(target).map(put).getOrElse:
          val result = assigned()
          overwriteWhole(result, expression(target), node)
          result

  private def overwriteWhole(value: Vertex, pointer: Vertex, node: AstNode): Unit =
    store(derive(Seq(value), temporary()), pointer, Label.Anything, node)

  /** C++ references and the variables that a closure assigns to are the caller's own. */
  private def isSharedWithCaller(variable: Identifier): Boolean =
    program.dialect.hasIndirectAssignment && entryValues.get(variable.name).exists: value =>
      value.port.isEmpty || value.typeName.endsWith("&")

private object Variables:
  private val arithmetic = Map(
    Operators.preIncrement -> Operators.addition,
    Operators.postIncrement -> Operators.addition,
    Operators.preDecrement -> Operators.subtraction,
    Operators.postDecrement -> Operators.subtraction,
    Operators.assignmentPlus -> Operators.addition,
    Operators.assignmentMinus -> Operators.subtraction,
    Operators.assignmentMultiplication -> Operators.multiplication
  )
