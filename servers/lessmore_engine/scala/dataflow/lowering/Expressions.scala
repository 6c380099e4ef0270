package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{DispatchTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

/** Lowers an expression to the vertex of its value. */
private trait Expressions:
  self: Lowering =>

  def expression(node: AstNode): Vertex = node match
    case identifier: Identifier            => read(identifier)
    case reference: MethodRef              => function(reference, None)
    case literal: Literal                  => vertex(literal)
    case call @ Assignment(target, source) => assign(call, target, source, expression(source))
    case call: Call =>
      val value = call match
        case Operation(name, operands) if !Expressions.calls(name) => operation(call, name, operands)
        case _ if call.dispatchType == DispatchTypes.INLINED       => expanded(call)
        case _                                                     => invocation(call)
      mayThrow()
      value
    case _: Block =>
      val value = children(node) match
        case List(receiver: Expression, reference: MethodRef) if program.calls.makesCall(reference) =>
          Some(function(reference, Some(expression(receiver))))
        case _ => block(node)
      value.fold(vertex(node))(last => same(last, vertex(Some(node), last.typeName)))
    case _: ControlStructure | _: Return => statement(node); vertex(node)
    case _                               => combined(node, children(node).collect { case part: Expression => part })

  private def combined(node: AstNode, operands: List[Expression]): Vertex =
    val values = operands.map(expression)
    derive(values, vertex(node))

  private def operation(call: Call, name: String, operands: List[Expression]): Vertex = (name, operands) match
    case (_, target :: rest) if assigns(name) => modify(call, target, rest)
    case (Operators.conditional, List(test, first, second)) =>
      val (yes, no) = branches(Some(test))
      either(call, Seq(yes -> first, no -> second))
    case (Operators.logicalAnd | Operators.logicalOr | Operators.elvis, first :: rest) =>
      val value   = expression(first)
      val skipped = state
      val result  = either(call, rest.map(skipped -> _))
      state = merge(Seq(skipped, state))
      link(value, result, Step.Copy)
    case _ if Expressions.transparent(name) && operands.nonEmpty =>
      val values = operands.map(expression)
      same(values.last, vertex(call))
    case _ if Expressions.tests(name) =>
      val values = operands.map(expression)
      derive(values.filter(_.isNumber), vertex(call))
    case (Operators.alloc, _) =>
      operands.foreach(expression)
      created(Origin.Allocated(typeOf(call)), vertex(call))
    case _ if Expressions.collections(name) => collection(call, operands)
    case (Caught, _) =>
      caught.fold(vertex(call))((exception, _) => same(exception, vertex(call)))
    case ("<operator>.throw" | "<operator>.raise", _) => raise(call, operands); temporary()
    case _ if holdsNothing(call)                      => operands.foreach(expression); vertex(call)
    case _ =>
      part(call).map((holder, label) => load(holder, label, vertex(call))).getOrElse:
        val values  = operands.map(expression)
        val addends = if name == Operators.addition then values else Nil
        val texts   = addends.flatMap(implicitCall(call, _, program.dialect.stringConversionMethod))
        val result  = derive(values ++ texts, vertex(call))
        // A pointer plus an offset still points into the same buffer, though at other indexes.
        if program.dialect.hasPointerArithmetic then addends.foreach(link(_, result, Step.MayBe))
        result

  private def either(node: Call, arms: Seq[(State, Expression)]): Vertex =
    val ends =
      for (start, arm) <- arms if start.isReachable yield
        state = start
        val value = expression(arm)
        (state, value)
    state = merge(ends.map(_._1))
    ends.foldLeft(vertex(node))((result, end) => link(end._2, result, Step.Copy))

  /** An array's length, or a constant array without elements. */
  private def holdsNothing(call: Call) = call match
    case FieldAccess(_, name) =>
      program.dialect.arrayLengthField.exists: lengthField =>
        program.hierarchy.resolveField(call).fold(name == lengthField)(program.constants.isEmptyArray)
    case _ => false

  private def collection(call: Call, operands: List[Expression]): Vertex = operands.map(expression) match
    case List(array) if array.typeName.endsWith("[]") && isPackedArguments(call) => same(array, vertex(call))
    case values if program.dialect.hasAggregateInitializers                      => derive(values, vertex(call))
    case values =>
      val made    = created(Origin.Library)
      val isFixed = call.name == Operators.arrayInitializer || call.name == "<operator>.tupleLiteral"
      for (value, index) <- values.zipWithIndex do store(value, made, keyed(Option.when(isFixed)(index)), call)
      same(made, vertex(call))

  /** Java's frontend packs variable arguments in an array, even when they are one already. */
  def isPackedArguments(node: AstNode): Boolean = node match
    case call @ Operation(Operators.arrayInitializer, _) => !call.code.endsWith("}")
    case _                                               => false

  /** A macro stands for its expansion, which repeats the arguments that it uses. */
  private def expanded(call: Call): Vertex =
    val (expansions, arguments) = operands(call).partition(_.isInstanceOf[Block])
    val (handed, values)        = (arguments.map(expression), expansions.map(expression))
    values.lastOption.fold(derive(handed, vertex(call)))(value => derive(handed, same(value, vertex(call))))

private object Expressions:
  private val calls = Set("<operator>.pointerCall", "<operator>()")

  private val transparent =
    Set(Operators.cast, Operators.addressOf, Operators.indirection, "<operator>.new", "<operator>.await") ++
      Set("<operator>.bracketedPrimary", "<operator>.expressionList", "<operator>.starredUnpack")

  private val tests =
    Set(Operators.equals, Operators.notEquals, Operators.instanceOf, Operators.sizeOf, Operators.logicalNot) ++
      Set(Operators.lessThan, Operators.lessEqualsThan, Operators.greaterThan, Operators.greaterEqualsThan) ++
      Set(Operators.is, Operators.isNot, Operators.in, Operators.notIn)

  private val collections =
    Set(Operators.arrayInitializer) ++ Set("list", "tuple", "set", "dict").map(kind => s"<operator>.${kind}Literal")
