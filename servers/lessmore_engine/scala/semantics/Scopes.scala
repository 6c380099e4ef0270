package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** `module` is the file that the variable belongs to; it is empty if the variable is imported or program-wide. */
final case class GlobalVariable(name: String, module: String)

/** Classifies the variables of a method as local, captured or global. */
final class Scopes(cpg: Cpg, dialect: Dialect):
  private val declaredNames = mutable.HashMap.empty[Method, Set[String]]
  private val capturedNames = mutable.HashMap.empty[Method, Seq[String]]
  private val importedNames = mutable.HashMap.empty[Method, Set[String]]

  /** The variables of enclosing functions that `method` or a function nested in it uses. */
  def getCapturedNames(method: Method): Seq[String] = capturedNames.get(method) match
    case Some(cached) => cached
    case None =>
      capturedNames(method) = Nil // A nested function may refer to itself.
      if findOuterFunction(method).isDefined then
        val usedNames = descendants(method).flatMap:
          case identifier: Identifier => Seq(getVariableName(identifier).split('.').lastOption.getOrElse(""))
          case reference: MethodRef   => targets(reference).flatMap(getCapturedNames)
          case _                      => Nil
        capturedNames(method) =
          usedNames.distinct.filter(name => !getDeclaredNames(method)(name) && isDeclaredOutside(method, name))
      capturedNames(method)

  def getVariableName(identifier: Identifier): String =
    if dialect.receiverAliases(identifier.name) then "this" else identifier.name

  /** The global variable that `name` refers to in `method`. */
  def resolveGlobal(method: Method, name: String): Option[GlobalVariable] =
    if !dialect.hasGlobalVariables then None
    else if isModule(method) then
      val isModuleScoped = dialect.hasModuleScopes && !getImportedNames(method)(name)
      Option.when(closureBoundNames(name))(GlobalVariable(name, if isModuleScoped then method.filename else ""))
    else if getDeclaredNames(method)(name) then None
    else
      findOuterScope(method) match
        case Some(outer) => resolveGlobal(outer, name)
        case None        => Option.when(closureBoundNames(name))(GlobalVariable(name, ""))

  /** The methods that may use a global variable called `name`. */
  def getMethodsUsing(name: String): Seq[Method] = localsByName.getOrElse(name, Nil).flatMap(enclosingMethod).distinct

  private def isModule(method: Method) = method.name == "<module>" || method.name == "<global>"

  private def isDeclaredOutside(method: Method, name: String): Boolean =
    findOuterFunction(method).exists(outer => getDeclaredNames(outer)(name) || isDeclaredOutside(outer, name))

  private def findOuterFunction(method: Method): Option[Method] = findOuterScope(method).filterNot(isModule)

  /** The function or module in which `method` is defined. */
  private def findOuterScope(method: Method): Option[Method] =
    if !dialect.hasNestedFunctions && !isLambda(method) then None
    else references(method).filter(parent(_).exists(!_.isIdentifier)).flatMap(enclosingMethod).find(_ != method)

  private def getDeclaredNames(method: Method): Set[String] = declaredNames.getOrElseUpdate(
    method,
    descendants(method).collect {
      case local: Local if local.closureBindingId.isEmpty                           => local.name
      case parameter: MethodParameterIn if parameter.index > 0 || !isLambda(method) => parameter.name
    }.toSet
  )

  private def getImportedNames(module: Method): Set[String] = importedNames.getOrElseUpdate(
    module,
    descendants(module).collect {
      case Assignment(target: Identifier, value: Call) if value.name == "import" => target.name
    }.toSet
  )

  private lazy val localsByName      = cpg.local.toSeq.groupBy(_.name)
  private lazy val closureBoundNames = cpg.local.filter(_.closureBindingId.isDefined).name.toSet
