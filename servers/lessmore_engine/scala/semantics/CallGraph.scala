package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{Cpg, ModifierTypes}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** The possible targets of calls, by names and declared types. */
final class CallGraph(cpg: Cpg, dialect: Dialect, hierarchy: TypeHierarchy, models: LibraryModels):
  private val callbackCache        = mutable.HashMap.empty[String, Seq[Method]]
  private val subtypeCallbackCache = mutable.HashMap.empty[String, Seq[Method]]
  private val reachedCache         = mutable.HashMap.empty[Method, Boolean]
  private val implicitMethodNames  = dialect.stringConversionMethod.toSet ++ dialect.resourceCloseMethod

  def getCallees(call: Call): Seq[Method] =
    (call._callOut.collectAll[Method].toSeq ++ overloadsByCall.getOrElse(call, Nil)).distinct.sortBy(_.fullName)

  def getCallsTo(method: Method): Seq[Call] =
    val calls = method._callIn.collectAll[Call].toSeq ++ callsByOverload.getOrElse(method, Nil)
    if adapters.isEmpty then calls else calls.filterNot(enclosingMethod(_).exists(adapters))

  /** The expressions on which `method` may be called implicitly, as in a string concatenation. */
  def getImplicitUses(method: Method): Seq[AstNode] =
    val typeNames = if implicitMethodNames(method.name) then getInheritingTypes(method) else Nil
    typeNames.flatMap(cpg.typ.fullNameExact(_)).flatMap(_._evalTypeIn).collect { case use: Expression => use }

  /** The type that declares `method`, and its subtypes. */
  def getInheritingTypes(method: Method): Seq[String] =
    method.typeDecl.toSeq.flatMap(owner => hierarchy.getSubtypes(owner.fullName))

  /** Whether `reference` is a function that makes a call, like `Type::name`, and not the referenced function itself. */
  def makesCall(reference: MethodRef): Boolean =
    dialect.methodReferencesAreCalls && !targets(reference).exists(isLambda)

  def hasBody(method: Method): Boolean =
    val isDeclaration = method.isExternal || has(method, ModifierTypes.ABSTRACT) || has(method, ModifierTypes.NATIVE)
    !isDeclaration && !dialect.isPrototype(method)

  /** The methods that a library can call on an instance of the project's type `typeName`. */
  def getCallbacks(typeName: String): Seq[Method] = callbackCache.getOrElseUpdate(typeName, findCallbacks(typeName))

  /** The project's implementations of the library's type `typeName`, if it is a task or a listener with one callback. */
  def getSubtypeCallbacks(typeName: String): Seq[Method] = subtypeCallbackCache.getOrElseUpdate(
    typeName, {
      val isExcluded =
        models.universalTypes(typeName) || models.markerTypes(typeName) || hierarchy.findDeclaration(typeName).nonEmpty
      val callbacks = if isExcluded then Nil else hierarchy.getSubtypes(typeName).flatMap(getCallbacks).distinct
      def isTask    = hierarchy.getSupertypes(typeName).exists(models.functionalTypes)
      if callbacks.distinctBy(_.name).sizeIs <= 1 || isTask then callbacks else Nil
    }
  )

  /** Whether only code outside the project can be the first to call `method`. */
  def isEntryPoint(method: Method): Boolean =
    !isLambda(method) && !references(method).exists(makesCall) && !isReachedFromRoot(method)

  /** Whether a chain of calls leads to `method` from another one that nothing calls. */
  private def isReachedFromRoot(method: Method): Boolean =
    val visited = mutable.HashSet.empty[Method]
    def search(callee: Method): Boolean = reachedCache.getOrElse(
      callee,
      visited.add(callee) && getCallsTo(callee).iterator.flatMap(enclosingMethod).exists: caller =>
        val isReached = !reachedCache.getOrElse(caller, false) && getCallsTo(caller).isEmpty || search(caller)
        if isReached then reachedCache(callee) = true
        isReached
    )
    // A failed search has seen every caller of the methods that it visited, so none of them is reached.
    search(method) || { visited.foreach(reachedCache(_) = false); false }

  private def findCallbacks(typeName: String): Seq[Method] =
    val (projectTypes, libraryTypes) =
      hierarchy.getSupertypes(typeName).partition(hierarchy.findDeclaration(_).isDefined)
    if libraryTypes.forall(dialect.isRootType) then Nil
    else
      projectTypes.flatMap(hierarchy.findDeclaration).flatMap(_.method)
        .distinctBy(method => (method.name, method.parameter.size))
        .filter(method => hasBody(method) && mayOverrideLibraryMethod(method) && !overridesProjectMethod(method))

  /** Whether the topmost declaration of `method` is the project's own, and overrides nothing. */
  private def overridesProjectMethod(method: Method): Boolean =
    val supertypes = method.typeDecl.toSeq.flatMap(owner => hierarchy.getSupertypes(owner.fullName).tail)
    supertypes.flatMap(hierarchy.findDeclaration).flatMap(_.method.nameExact(method.name)).exists: inherited =>
      inherited.parameter.size == method.parameter.size && !mayOverrideLibraryMethod(inherited)

  private def mayOverrideLibraryMethod(method: Method): Boolean =
    val isOverride = dialect.overrideAnnotation.exists(method.annotation.nameExact(_).nonEmpty) ||
      method.typeDecl.exists(has(_, "ANONYMOUS"))
    val isNonVirtual =
      has(method, ModifierTypes.PRIVATE) || has(method, ModifierTypes.STATIC) || method.name.startsWith("<")
    !isNonVirtual && !dialect.rootMethods(method.name) && (isOverride || models.functionalMethods(method.name))

  private lazy val adapters: Set[Method] = cpg.method.filter(dialect.isUncalledAdapter).toSet

  /** The targets, by name and arity, of the calls that the frontend left unlinked. */
  private lazy val overloadsByCall: Map[Call, Seq[Method]] =
    if !dialect.hasUnlinkedOverloads then Map.empty
    else
      val definitions = cpg.method.filter(hasBody).toSeq.groupBy: method =>
        (ownerAndName(method.fullName), method.parameter.indexGt(0).size)
      val links =
        for
          call    <- cpg.call if call._callOut.collectAll[Method].forall(_.isExternal)
          methods <- definitions.get((ownerAndName(call.methodFullName), call.argument.argumentIndexGt(0).size))
        yield call -> methods
      links.toMap

  private lazy val callsByOverload: Map[Method, Seq[Call]] =
    overloadsByCall.toSeq.flatMap((call, methods) => methods.map(_ -> call)).groupMap(_._1)(_._2)
