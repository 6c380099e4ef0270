package lessmore.query

import io.joern.x2cpg.Defines.{ConstructorMethodName, StaticInitMethodName}
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.{isGenerated, tagValues}

/** A method, function or constructor. */
private[query] final class Routine(index: SourceIndex, val node: Method) extends Declared(index, "method"):
  def name: String           = node.name
  def isConstructor: Boolean = name == ConstructorMethodName

  /** Code that runs although nobody wrote a method for it: field initialisers, static blocks, a module's body. */
  def isInitialiser: Boolean = !isWritten && (isConstructor || Routine.Initialisers(name))

  override def isWritten: Boolean =
    !node.isExternal && !isGenerated(node) && (isConstructor || !name.endsWith(">") || name.startsWith("operator"))

  lazy val hasWrittenBody: Boolean = isWritten || isInitialiser

  override def lines: Int = node.lineNumberEnd.fold(1)(_ - line + 1)
  override def arity: Int = parameters.size
  def firstLine: Int      = tagValues(node, "lineStart").nextOption().fold(line)(_.toInt)

  override lazy val types: Seq[String] =
    if isConstructor then Nil else index.types.declared(node.methodReturn.typeFullName, node.code.takeWhile(_ != '('))

  override lazy val modifiers: Seq[String] =
    val hasBody = !writtenModifiers.exists(Set("abstract", "native"))
    withAccess(writtenModifiers) ++ flags(
      "constructor" -> isConstructor,
      "varargs" -> node.parameter.exists(_.isVariadic),
      "recursive" -> node.call.exists(call => call._callOut.contains(node) && callsOwnObject(call)),
      "empty" -> (hasBody && node.astChildren.isBlock.forall(isEmptyBlock))
    )

  /** A call that an override could merely be the target of, such as on a delegate, is no recursion. */
  private def callsOwnObject(call: Call): Boolean =
    index.at(call).as[CallSite].exists(site => site.receiver.forall(_.code == "this") || site.fullName == fullName)

  override private[query] lazy val spelling: Name =
    val className = if isConstructor then parent.map(_.name) else None
    Name(name +: className.toSeq, (name +: className.toSeq).flatMap(qualified), Seq(parameterTypes.mkString(",")))

  lazy val parameters: Seq[Element] =
    node.parameter.filter(p => p.name != "this" && !isGenerated(p)).sortBy(_.index).map(index.at).toSeq

  def parameterTypes: Seq[String]     = parameters.map(_.types.headOption.fold("?")(Types.simple))
  def signature: String               = parameterTypes.mkString(s"$name(", ", ", ")")
  def declaredExceptions: Seq[String] = tagValues(node, "throws").toSeq

  lazy val routes: Seq[Route] = if isWritten then index.routes.findRoutes(this) else Nil

  /** The methods of supertypes that this one overrides. */
  lazy val overridden: Seq[Name] =
    val canOverride = !isConstructor && !modifiers.exists(Set("static", "private"))
    for
      owner     <- parent.toSeq.flatMap(_.as[TypeElement]) if canOverride
      supertype <- owner.supertypes if index.types.declares(supertype, this)
    yield Name(Seq(name), index.types.name(supertype).qualified.map(owner => s"$owner.$name"))

  def overridesLibraryMethod: Boolean = parent.toSeq.flatMap(_.as[TypeElement]).flatMap(_.supertypes).exists: name =>
    index.types.inProject(Seq(name)).isEmpty && index.types.declares(name, this)

private object Routine:
  val Initialisers = Set(StaticInitMethodName, "<module>", "<body>", "<global>")
