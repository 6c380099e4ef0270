package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.ModifierTypes
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

/** Lowers lambdas and method references. A closure is an object that holds what it has captured. */
private trait Functions:
  self: Lowering =>

  private def getReceiverLabel(reference: MethodRef) = Label.Captured("<receiver>", Some(reference))

  /** How many arguments a reference to a library method is tried with, when its signature is unknown. */
  private val GuessedArities = 0 to 2

  def function(reference: MethodRef, receiver: Option[Vertex]): Vertex =
    if program.calls.makesCall(reference) then
      val closure = created(Origin.Function(reference))
      receiver.foreach(store(_, closure, getReceiverLabel(reference), reference))
      closure
    else targets(reference).headOption.fold(vertex(reference))(lambda(reference, _))

  private def lambda(reference: MethodRef, target: Method): Vertex =
    val closure = created(Origin.Function(target))
    val captured =
      program.scopes.getCapturedNames(target).flatMap(name => state.variables.get(name).map(name -> _.vertex))
    for (name, value) <- captured do
      forgetItems(name)
      store(value, closure, Label.Captured(name, Some(target)), reference)
    val value = same(closure, vertex(reference))
    // Whoever is given the closure may run it, whether or not that call can be found.
    if captured.nonEmpty then
      val outer = raised
      raised = temporary()
      addSite(reference, Dispatch.Direct, Seq(target), Some(value), Nil)
      raised = outer
    value

  /** Lowers the call that a method reference makes. The reference stands for its arguments and its result. */
  def referencedCall(reference: MethodRef): Unit =
    val (owner, name) = ownerAndName(reference.methodFullName)
    val callees       = targets(reference).sortBy(_.fullName)
    val own           = callees.filter(!_.isExternal)
    val isBound       = parent(reference).exists(block => block.isBlock && children(block).sizeIs == 2)
    val (resultType, declared) = reference.methodFullName match
      case s"$_:$returned($parameters)" if !returned.startsWith("<") =>
        (returned, Some(parameters.split(',').count(_.nonEmpty)))
      case _ => (if program.models.numericTypes(owner) && !name.startsWith("to") then owner else "", None)
    val arities =
      if own.nonEmpty then own.map(_.parameter.indexGt(0).size).distinct else declared.fold(GuessedArities)(Seq(_))
    val inputs = (1 to arities.max + 1).map(body.open(_, None, ""))
    val receivers: Seq[Option[Vertex]] =
      if isBound then Seq(Some(load(body.closure, getReceiverLabel(reference))))
      else if name == Constructor || own.exists(has(_, ModifierTypes.STATIC)) then Seq(None)
      else if own.nonEmpty then Seq(inputs.headOption)
      else Seq(None, inputs.headOption)
    for receiver <- receivers; arity <- arities do
      val passed    = inputs.filterNot(receiver.contains).take(arity)
      val arguments = passed.map(input => Argument(same(input, vertex(Some(reference), ""))))
      arguments.foreach(_.value.isReferenceArgument = true)
      val target = receiver.map(same(_, vertex(None, owner)))
      val call   = Invocation(reference, owner, name, callees, target, arguments, resultType, receiver.isDefined)
      val result = if name == Constructor then instantiate(call.copy(resultType = owner)) else invoke(call)
      link(same(result, vertex(Some(reference), resultType)), body.result, Step.Return)
