package lessmore.query

import io.joern.x2cpg.Defines.ConstructorMethodName
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.tagValues

/** A call, a `new` expression or a method reference. */
private[query] final class CallSite(index: SourceIndex, val node: Call | MethodRef) extends Element(index, "call"):
  private val target = Types.withoutSignature(node match
    case call: Call           => call.methodFullName
    case reference: MethodRef => reference.methodFullName
  )

  private val array = Some(node).collect { case call: Call if Expressions.isNewArray(call) => call }

  private val calledName = node match
    case call: Call => if array.isEmpty then call.name else ConstructorMethodName
    case _          => lastSegment(target)

  private val constructs = calledName == ConstructorMethodName

  /** `this(...)` or `super(...)`. */
  private val delegation = Seq("this", "super").find(word => constructs && node.code.startsWith(s"$word("))

  lazy val targets: Seq[Routine] =
    val linked = if node.isCall then node._callOut else node._refOut
    linked.collect { case method: Method if !method.isExternal => method }.flatMap(index.at(_).as[Routine]).toSeq

  lazy val receiverType: Option[String] =
    val named = Option.when(target.endsWith(s".$calledName"))(target.dropRight(calledName.length + 1))
    named.flatMap(Types.known).orElse(array.orElse(receiver).flatMap(Expressions.typeOf))

  /** An anonymous class goes by the type that its `new` names. */
  private lazy val createdType: Option[String] = receiverType.map(index.types.visible)

  lazy val name: String =
    if constructs then delegation.getOrElse(s"new ${createdType.fold("?")(Types.simple)}") else calledName

  def receiver: Option[AstNode] = node match
    case call: Call => call.argument.find(_.argumentIndex == 0)
    case _          => node._astIn.collectAll[Block].flatMap(_.astChildren).find(_ != node)

  private def receiverTypes: Seq[String] =
    createdType.toSeq.flatMap(own => own +: index.types.ancestors(own))

  private def receiverText: Seq[String] =
    receiver.filterNot(_ => constructs).map(index.at(_).code.stripPrefix("this.")).toSeq

  lazy val receiverNames: Seq[Name] =
    val unresolved = Option.when(receiverType.isEmpty)(Types.Unresolved).toSeq
    receiverTypes.map(index.types.name) :+ Name(receiverText ++ unresolved, receiverText)

  override private[query] lazy val spelling: Name =
    val className = if constructs && delegation.isEmpty then createdType.map(Types.simple).toSeq else Nil
    def qualified =
      val owners = (if constructs then createdType.toSeq else receiverTypes).flatMap(index.types.name(_).qualified)
      if delegation.nonEmpty then Seq(name)
      else if constructs then owners.map(owner => s"$owner.$calledName") ++ owners
      else
        owners.map(owner => s"$owner.$calledName") ++ targets.flatMap(_.spelling.qualified) ++
          receiverText.map(text => s"$text.$calledName") :+ calledName
    Name(delegation.getOrElse(calledName) +: className, qualified, parameterLists.map(_.mkString(",")))

  private def parameterLists: Seq[Seq[String]] =
    val signature = node match
      case call: Call           => call.signature
      case reference: MethodRef => reference.methodFullName.stripPrefix(target)
    targets.map(_.parameterTypes).distinct ++ Types.parameters(signature)

  def signature: String =
    parameterLists.headOption.getOrElse(operands.map(_ => Types.Unresolved)).mkString(s"$name(", ", ", ")")

  /** The class that declares the method, where the project does. */
  override def fullName: String =
    val declared = receiverTypes.flatMap(owner => targets.find(_.parent.exists(_.spelling.qualified.contains(owner))))
    declared.headOption.fold(super.fullName)(_.fullName)

  override def types: Seq[String] = node match
    case _ if constructs => createdType.toSeq
    case call: Call      => Types.known(call.typeFullName).toSeq
    case _               => Nil

  override lazy val modifiers: Seq[String] = flags(
    "constructor" -> constructs,
    "static" -> targets.exists(_.modifiers.contains("static")),
    "reference" -> !node.isCall,
    "external" -> targets.isEmpty,
    "internal" -> isInternal,
    "guessed" -> tagValues(node, "guessed").hasNext,
    "discarded" -> Expressions.isDiscarded(node)
  )

  /** Whether the callee is the project's own code, and not its implementation of a library's method. */
  private def isInternal: Boolean =
    targets.exists(target => index.semantics.calls.hasBody(target.node)) && !tagValues(node, "guessed").hasNext &&
      !node._callOut.collectAll[Method].exists(_.isExternal) && !targets.exists(_.overridesLibraryMethod)

  override private[query] lazy val operands: Seq[(String, AstNode)] = node match
    case call: Call =>
      val written = call.argument.filter(_.argumentIndex != 0).toSeq.flatMap(Expressions.writtenArguments)
      written.zipWithIndex.map((argument, position) => (position + 1).toString -> argument)
    case _ => Nil

  override private[query] def operandsAt(selected: Seq[String]): Seq[AstNode] =
    receiver.filter(_ => selected.contains("0")).toSeq ++ super.operandsAt(selected) ++
      (if selected.contains(CallSite.Substituted) then substitutedValues else Nil)

  private def substitutedValues: Seq[AstNode] =
    node._argumentOut.collectAll[AstNode].filter(tagValues(_, CallSite.Substituted).hasNext).toSeq

private object CallSite:
  /** The position, and the tag, of the values that the callee inserts into the text of a statement. */
  val Substituted = "substituted"
