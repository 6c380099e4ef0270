package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{DispatchTypes, ModifierTypes}
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*

private final case class Argument(value: Vertex, constant: Option[Any] = None, name: Option[String] = None)

/** A call whose operands have been lowered. `function` is what is called, where that is a value of its own. */
private final case class Invocation(
    node: AstNode,
    owner: String,
    name: String,
    callees: Seq[Method],
    receiver: Option[Vertex],
    arguments: Seq[Argument],
    resultType: String,
    isVirtual: Boolean = false,
    function: Option[Vertex] = None
):
  def values: Seq[Vertex] = receiver.toSeq ++ arguments.map(_.value)

/** Lowers calls, to sites for the project's own methods and to the edges of a model for a library's. */
private trait Calls:
  self: Lowering =>

  def invocation(call: Call): Vertex =
    val passed = operands(call).filter(_._argumentIn.nonEmpty)
    val target = passed.find(_.argumentIndex == 0)
    // Python and C hang the expression that is called beside the arguments.
    val called   = call._receiverOut.collectAll[Expression].find(!passed.contains(_))
    val receiver = target.map(expression).filterNot(_ => target.exists(isNamespace))
    val function = called.flatMap:
      case FieldAccess(_, name) if target.isDefined => receiver.map(load(_, Label.Field(name, "")))
      case other                                    => Some(expression(other))
    val isVirtual = call.dispatchType == DispatchTypes.DYNAMIC_DISPATCH
    val lowered   = described(call, receiver).copy(isVirtual = isVirtual, function = function)
    val result = positional(lowered, target).getOrElse:
      if call.name == Constructor then initialise(lowered)
      else if lowered.callees.exists(isInitializer) && !isInitializerName(call.name) then instantiate(lowered)
      else invoke(lowered)
    listed(lowered, same(result, vertex(call)))

  private def isInitializerName(name: String) = program.dialect.initializerMethod.contains(name)
  private def isInitializer(callee: Method)   = isInitializerName(callee.name) && program.calls.hasBody(callee)

  /** Lowers `new`, whose value is that of the constructor's call. */
  def construct(alloc: Call, init: Call): Vertex =
    val lowered = described(init, None).copy(owner = typeOf(alloc), resultType = typeOf(alloc))
    val made    = same(instantiate(lowered), vertex(Some(init), typeOf(alloc)))
    mayThrow()
    listed(lowered, same(made, vertex(alloc)))

  private def described(call: Call, receiver: Option[Vertex]): Invocation =
    val passed = operands(call).filter(operand => operand._argumentIn.nonEmpty && operand.argumentIndex != 0)
    val arguments = passed.map: operand =>
      val known = constant(operand)
      Argument(expression(operand), known, operand.argumentName.filter(_ => operand.argumentIndex < 0))
    val callees = program.calls.getCallees(call)
    Invocation(call, ownerAndName(call.methodFullName)._1, call.name, callees, receiver, arguments, resultType(call))

  /** An unresolved call's result has the type of the variable that it is put in. */
  private def resultType(call: Call): String = (typeOf(call), parent(call)) match
    case ("", Some(Assignment(variable, `call`))) => typeOf(variable)
    case (known, _)                               => known

  def instantiate(call: Invocation): Vertex =
    val made = created(Origin.Allocated(call.owner), vertex(None, call.owner))
    if call.callees.exists(program.calls.hasBody) then invoke(call.copy(receiver = Some(made), isVirtual = false))
    else model(call.copy(name = Constructor, receiver = None), made)
    made

  /** `super(...)` and `this(...)` work on an object that exists already. */
  private def initialise(call: Invocation): Vertex =
    val receiver = call.receiver.orElse(state.variables.get("this").map(_.vertex))
    if call.callees.exists(program.calls.hasBody) then invoke(call.copy(receiver = receiver))
    else
      val inherited = model(call.copy(receiver = None), temporary())
      val content   = derive(Seq(inherited), temporary())
      content.isStandardResult = inherited.isStandardResult
      for made <- receiver do store(content, made, Label.Element, call.node)
      inherited

  def invoke(call: Invocation): Vertex = call.receiver.flatMap(function => compositions.get(function.identity)) match
    case Some((first, second)) if program.models.functionalMethods(call.name) =>
      val intermediate = invoke(call.copy(receiver = Some(first), resultType = ""))
      invoke(call.copy(receiver = Some(second), arguments = Seq(Argument(intermediate))))
    case _ => dispatchCall(call)

  private def dispatchCall(call: Invocation): Vertex =
    val candidates = findCandidates(call)
    val isByClass  = program.dialect.dispatchesOnReceiverClass
    val allocated  = call.receiver.flatMap(_.identity.origin).collect { case Origin.Allocated(typeName) => typeName }
    val isLibrary = isByClass && call.receiver.exists(value => value.isImmutable || value.typeName.endsWith("[]")) ||
      allocated.exists(typeName => isByClass && program.hierarchy.findDeclaration(typeName).isEmpty) ||
      candidates.isEmpty && (isAmbiguous(call) || program.dialect.isProtocolMethod(call.name) || !mayRunLambda(call))
    val isDefined = candidates.exists(candidate => declares(candidate, call.owner))
    if isLibrary then model(call, vertex(None, call.resultType))
    else if candidates.nonEmpty && (!isByClass || !call.isVirtual || call.receiver.isEmpty) then
      site(call, Dispatch.Direct, candidates, call.function).result
    else if isDefined && candidates.sizeIs == 1 then site(call, Dispatch.Direct, candidates, None).result
    else if isDefined || isOwn(call) && !mayRunLambda(call) then
      site(call, Dispatch.Virtual, candidates, call.receiver).result
    else openCall(call, candidates)

  /** A call on the method's own receiver runs a method of its own class hierarchy, if that has one. */
  private def findCandidates(call: Invocation): Seq[Method] =
    val linked = call.callees.filter(program.calls.hasBody)
    def related = method.typeDecl.toSeq.flatMap(own => program.hierarchy.getSubtypes(own.fullName)).flatMap(
      program.hierarchy.getSupertypes
    ).toSet
    val own =
      if program.dialect.enforcesDeclaredTypes || !call.receiver.exists(_.identity.isReceiver) then Nil
      else linked.filter(_.typeDecl.map(_.fullName).exists(related))
    if own.nonEmpty then own else if isAmbiguous(call) then Nil else linked

  /** Without types, a frontend links a call to every method of that name. Too many of those leave it unresolved. */
  private def isAmbiguous(call: Invocation): Boolean =
    !program.dialect.enforcesDeclaredTypes && call.callees.count(program.calls.hasBody) > Limits.MaxCallTargets

  /** An implicit call, such as `toString` in a concatenation, if the language makes it and the project defines it. */
  def implicitCall(node: AstNode, value: Vertex, name: Option[String]): Option[Vertex] =
    val typeName = value.identity.origin.collect { case Origin.Allocated(made) => made }.getOrElse(value.typeName)
    for callee <- name.flatMap(program.hierarchy.findNullaryMethod(typeName, _)) if program.calls.hasBody(callee)
    yield addSite(node, Dispatch.Direct, Seq(callee), None, Seq(Port.Receiver -> value)).result

  /** Whether a method is the one that a type has of itself, rather than a subtype's override. */
  private def declares(callee: Method, owner: String): Boolean =
    callee.typeDecl.exists(declaration => program.hierarchy.isSubtype(owner, declaration.fullName))

  private def isOwn(call: Invocation) =
    call.callees.exists(callee => !callee.isExternal && declares(callee, call.owner))

  private def mayRunLambda(call: Invocation): Boolean =
    val isFunctional = program.hierarchy.findDeclaration(call.owner) match
      case Some(declaration) if program.dialect.hasFunctionalInterfaces =>
        !program.hierarchy.isClass(call.owner) && declaration.method.count(!program.calls.hasBody(_)) <= 1
      case _ => !program.dialect.isStandardLibraryType(call.owner) || program.models.functionalTypes(call.owner)
    call.isVirtual && call.receiver.orElse(call.function).isDefined && isFunctional && !hasOwnModel(call)

  /** A call that may run the project's code or a library's, as the search will decide. */
  private def openCall(call: Invocation, candidates: Seq[Method]): Vertex =
    val dispatch = if mayRunLambda(call) then Dispatch.Functional(isOwn(call)) else Dispatch.Virtual
    val made     = site(call, dispatch, candidates, call.function.orElse(call.receiver))
    var gates    = List.empty[(Vertex, Vertex)]
    def gated(value: Vertex) =
      val passed = link(value, vertex(None, value.typeName), Step.IfOpen(made))
      passed.identity = value.identity
      gates ::= passed -> value
      passed
    val arguments = call.arguments.map(argument => argument.copy(value = gated(argument.value)))
    val outside   = call.copy(receiver = call.receiver.map(gated), arguments = arguments)
    val result    = model(outside, vertex(None, call.resultType))
    for (passed, value) <- gates; filling <- body.fillings.remove(passed) do body.fillings(value) = filling
    link(result, made.result, Step.IfOpen(made))

  private def site(call: Invocation, dispatch: Dispatch, candidates: Seq[Method], callee: Option[Vertex]): CallSite =
    val (named, placed) = call.arguments.partition(_.name.isDefined)
    val inputs          = call.receiver.map(Port.Receiver -> _).toSeq ++ LazyList.from(1).zip(placed.map(_.value))
    mayThrow()
    for receiver <- call.receiver; case Seq(only) <- Some(candidates) if dispatch == Dispatch.Direct do
      overwrittenFields(only).foreach(erase(receiver, _))
    val keys = placed.zipWithIndex.collect { case (Argument(_, Some(key: String), _), index) =>
      ConstantKey(index + 1, key)
    }
    addSite(
      call.node,
      dispatch,
      candidates,
      callee,
      inputs,
      named.map(argument => argument.name.get -> argument.value),
      keys
    )

  def addSite(
      node: AstNode,
      dispatch: Dispatch,
      candidates: Seq[Method],
      callee: Option[Vertex],
      inputs: Seq[(Int, Vertex)],
      named: Seq[(String, Vertex)] = Nil,
      keys: Seq[ConstantKey] = Nil
  ): CallSite =
    val (moment, effects) = (state.done, write(node))
    val made = CallSite(dispatch, candidates, callee, inputs, named, temporary(), raised, effects, moment, keys)
    made.result.resultOf = Some(made)
    made.handed.foreach(_.sites ::= made)
    body.sites += made
    forgetStatics()
    made

  /** The receiver's fields that a method assigns whenever it runs, as a setter does. */
  private def overwrittenFields(callee: Method): Seq[Label] =
    if !program.dialect.hasPlainFieldAssignment || callee.name == Constructor then Nil
    else
      for
        case Assignment(access @ FieldAccess(base: Identifier, name), _) <- children(callee.block).takeWhile(_.isCall)
        member <- program.hierarchy.resolveField(access) if base.name == "this" && !has(member, ModifierTypes.STATIC)
      yield Label.Field(name, member.typeDecl.fullName)
