package lessmore.dataflow.lowering

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.*
import lessmore.semantics.Syntax.*
import lessmore.semantics.{LibraryModels, ModelPath, ModelRule}

import scala.collection.mutable

/** Lowers a call of a library's method by its model, or by what such a method usually does. */
private trait LibraryCalls:
  self: Lowering =>

  /** The two parts of each function that this method has composed, by the function's identity. */
  val compositions = mutable.HashMap.empty[Vertex, (Vertex, Vertex)]

  def hasOwnModel(call: Invocation): Boolean = ownModel(call).isDefined

  private def ownModel(call: Invocation): Option[Seq[ModelRule]] =
    def of(typeName: String) = program.models.findRules(lineage(typeName), call.name, call.arguments.size)
    of(call.owner).orElse(call.receiver.map(_.typeName).filter(_ != call.owner).flatMap(of))

  private def lineage(typeName: String) =
    program.hierarchy.getSupertypes(program.dialect.rootType.filter(_ => typeName.endsWith("[]")).getOrElse(typeName))

  /** Adds the call's effects, with `result` as its value. */
  def model(call: Invocation, result: Vertex): Vertex =
    val rules =
      ownModel(call).orElse(program.models.findRules(Seq(LibraryModels.AnyType), call.name, call.arguments.size))
    val effects    = Effects(call, result)
    val firstIndex = body.vertexCount
    if !readsEnumConstants(call, result) then rules.getOrElse(Seq(ModelRule.Default)).foreach(effects.add)
    val mayReadFields = program.dialect.stringConversionMethod.contains(call.name)
    if isStandard(call.owner) && !mayReadFields && !program.models.objectFactories(call.owner) then
      (Iterator(result) ++ body.getVerticesFrom(firstIndex)).foreach(_.isStandardResult = true)
    val buffers = call.arguments.map(_.value).filterNot(_.isImmutable)
    if buffers.nonEmpty then
      val filling = write(call.node)
      body.fillings ++= buffers.map(_ -> filling)
    if result.origin.isEmpty && result.in.forall(_.step.isInstanceOf[Step.Store]) then created(Origin.Library, result)
    result

  /** Whether all the library methods that a type has are the standard library's. */
  private def isStandard(typeName: String): Boolean = program.hierarchy.getSupertypes(typeName).forall: supertype =>
    program.dialect.isStandardLibraryType(supertype) ||
      program.dialect.enforcesDeclaredTypes && program.hierarchy.findDeclaration(supertype).isDefined

  /** The compiler's `values` and `valueOf` give an enum's constants. */
  private def readsEnumConstants(call: Invocation, result: Vertex): Boolean =
    val listsAll = program.dialect.enumListMethods(call.name)
    val applies = (listsAll || program.dialect.enumLookupMethods(call.name)) && call.receiver.isEmpty &&
      program.hierarchy.isEnum(call.owner)
    for declaration <- program.hierarchy.findDeclaration(call.owner) if applies; member <- declaration.member do
      val constant = load(statics, Label.Static(member.name, call.owner))
      if typeOf(member) != call.owner then ()
      else if listsAll then store(constant, result, Label.Element, call.node)
      else link(constant, result, Step.Copy)
    applies

  private final class Effects(call: Invocation, result: Vertex):
    private var receiver  = call.receiver
    private val callbacks = mutable.HashMap.empty[Vertex, Callback]

    def add(rule: ModelRule): Unit = rule match
      case ModelRule.Default        => usual()
      case ModelRule.Copy(from, to) => sources(from).foreach(put(_, to))
      case ModelRule.Derive(from, to) =>
        val values = sources(from)
        val kept   = if to.root == "result" then values.filter(survives) else values
        if kept.nonEmpty then put(derive(kept, temporary()), to)
      case ModelRule.Clear(ModelPath(_, parts), ifZero) =>
        val applies = ifZero.forall(position => argument(position).exists(_.constant.contains(0)))
        val cleared = parts.headOption.fold(Label.Element)(label)
        // Under a key that is not constant, nobody knows which element goes.
        if applies && (parts.isEmpty || cleared != Label.Element) then receiver = receiver.map(erase(_, cleared))
      case ModelRule.Compose(first, second) =>
        for parts <- sources(first).zip(sources(second)) do compositions(result.identity) = parts
      case ModelRule.Throw(from, exception) =>
        link(derive(sources(from), vertex(None, "")), raised, Step.Throw(Label.Thrown(exception, exact = true)))

    /** A number, boolean or enum constant is not the text that it was worked out from. */
    private def survives(value: Vertex) = !holdsNoText(call.resultType) || holdsNoText(value.typeName)

    private def holdsNoText(typeName: String) =
      program.models.numericTypes(typeName) || program.hierarchy.isEnum(typeName)

    private def argument(position: Int) = call.arguments.lift(position - 1)

    private def label(part: String): Label = part match
      case "[]"           => Label.Element
      case s"[$position]" => keyed(argument(position.toInt).flatMap(_.constant))
      case ".key"         => Label.MapKey
      case ".all"         => Label.Anything
      case other          => throw IllegalStateException(s"Not a part in a library model: $other")

    private def roots(name: String): Seq[Vertex] = name match
      case "this"     => receiver.toSeq
      case "result"   => Seq(result)
      case "varargs"  => body.parameters.lastOption.map(_._2).toSeq
      case "*"        => roots("1+")
      case s"$first+" => call.arguments.drop(first.toInt - 1).map(_.value)
      case position   => argument(position.toInt).map(_.value).toSeq

    private def follow(value: Vertex, parts: List[String]): Vertex = parts.foldLeft(value):
      case (function, ".out") => callback(function).output
      case (holder, part)     => load(holder, label(part))

    private def sources(place: ModelPath): Seq[Vertex] = roots(place.root).map: value =>
      val isSpread = !place.root.forall(_.isLetterOrDigit) && place.selectors.isEmpty && value.typeName.endsWith("[]")
      follow(value, if isSpread then List("[]") else place.selectors)

    private def put(value: Vertex, place: ModelPath): Unit = for root <- roots(place.root) do
      place.selectors.lastOption match
        case None                  => link(value, root, Step.Copy)
        case Some(s".in$position") => link(value, callback(root).input(position.toIntOption.getOrElse(1)), Step.Copy)
        case Some(_) if (root eq result) && root.isImmutable => link(value, root, Step.Derive)
        case Some(part) => store(value, follow(root, place.selectors.init), label(part), call.node)

    private def callback(function: Vertex) = callbacks.getOrElseUpdate(function, Callback(function, 1 to 3))

    /** The library's call of a function. One that cannot be found is taken to pass its inputs on. */
    private final class Callback(function: Vertex, ports: Seq[Int]):
      private val inputs = ports.map(_ -> temporary())
      // The rules that fill the inputs may come later than this one.
      private val site   = addSite(call.node, Dispatch.Callback, Nil, Some(function), inputs)
      val output: Vertex = site.result
      link(derive(function +: inputs.map(_._2), temporary()), output, Step.IfOpen(site))

      def input(port: Int): Vertex = inputs.toMap.apply(port)

    private def usual(): Unit =
      val (functions, data) = call.arguments.map(_.value).partition(mayBeCalled)
      val outputs = functions.map: function =>
        val called = Callback(function, Seq(Port.Every))
        derive(receiver.toSeq ++ data, called.input(Port.Every))
        called.output
      val arguments = call.arguments.map(_.value) ++ outputs
      val isGetter  = arguments.isEmpty && call.name.startsWith("get") && !receiver.exists(_.isImmutable)
      // A method that is inherited from a library cannot read the fields of the project's subclass.
      val isInherited =
        receiver.exists(holder => state.variables.get("this").exists(_.vertex.identity eq holder.identity))
      if isInherited then derive((receiver.map(load(_, Label.Element)).toSeq ++ arguments).filter(survives), result)
      else if isGetter && !program.dialect.isStandardLibraryType(call.owner) then
        receiver.foreach(load(_, Label.Getter(call.name), result))
      else derive((receiver.toSeq ++ arguments).filter(survives), result)
      if result.origin.isEmpty then created(Origin.Unknown, result)
      for holder <- receiver if !holder.isImmutable && arguments.nonEmpty do
        if isChained(holder) then link(holder, result, Step.MayBe)
        if !isQuery then store(derive(arguments, temporary()), holder, Label.Guess, call.node)

    private def mayBeCalled(value: Vertex): Boolean = value.identity.origin match
      case Some(Origin.Function(_))         => true
      case Some(Origin.Allocated(typeName)) => program.calls.getCallbacks(typeName).nonEmpty
      case _ =>
        program.models.functionalTypes(value.typeName) ||
        !value.isImmutable && (program.calls.getCallbacks(value.typeName).nonEmpty || hasFewImplementations(
          value.typeName
        ))

    private def hasFewImplementations(typeName: String): Boolean =
      (1 to Limits.MaxCallTargets).contains(program.calls.getSubtypeCallbacks(typeName).size)

    /** Whether the call is a link in a builder's chain, as far as types tell. */
    private def isChained(holder: Vertex): Boolean = call.node match
      case link: Call => link.argumentIndex == 0 && (typeOf(link).isEmpty || typeOf(link) == holder.typeName)
      case _          => false

    /** The standard library's objects, and services in fields, are not taken to remember a question that they answer. */
    private def isQuery: Boolean = call.node match
      case _ if program.dialect.isStandardLibraryType(call.owner) =>
        call.resultType.nonEmpty && call.resultType != call.owner || program.models.functionalTypes(call.owner)
      case asking: Call =>
        val isUsed  = asking.argumentIndex > 0 || parent(asking).exists(_.isReturn)
        val isField = operands(asking).headOption.exists { case FieldAccess(_, _) => true; case _ => false }
        isUsed && isField
      case _ => false
