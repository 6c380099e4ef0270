package lessmore.query

import io.shiftleft.semanticcpg.language.*
import lessmore.query.RouteRules.AnyVerb
import lessmore.semantics.Syntax.tagValues

/** Computes a method's routes from annotations, and from the tags that deployment descriptors give to classes. */
private[query] final class Routes(index: SourceIndex):
  private val mappings = Mappings(index)

  import mappings.readMapping

  def findRoutes(method: Routine): Seq[Route] = method.parent.toSeq.flatMap(_.as[TypeElement]).flatMap: owner =>
    val configuredRoutes = findConfiguredRoutes(method, owner)
    val mapping          = findMethodMapping(method, owner)
    val verbs            = mapping.fold(findConventionalVerbs(method, owner))(_.verbs)
    val isHandler =
      verbs.nonEmpty && !listLineage(owner).exists(readMapping(_).isClient) && !isImplementedElsewhere(method)
    val routes =
      if !isHandler then Nil
      else
        for
          handlerClass <- listHandlerClasses(method, owner)
          verb         <- combineVerbs(findClassMapping(handlerClass).toSeq.flatMap(_.verbs), verbs)
          prefix       <- orEmptyPath(findPrefixes(handlerClass, Set.empty))
          suffix       <- orEmptyPath(mapping.toSeq.flatMap(_.paths))
        // A servlet or action that only the container or a library maps has no known route.
        yield Route(verb, if mapping.isEmpty && prefix.isEmpty then "" else joinPaths(prefix, suffix))
    val (unknownRoutes, knownRoutes) = (configuredRoutes ++ routes).distinct.partition(_.path.isEmpty)
    if knownRoutes.isEmpty then unknownRoutes else knownRoutes

  /** Mappings are inherited, as from an interface that describes the API. */
  private def findMethodMapping(method: Routine, owner: TypeElement): Option[Mapping] =
    val inherited = listLineage(owner).iterator.drop(1).flatMap(listDeclarations(_, method))
    (Iterator(method) ++ inherited).map(readMapping).find(_.verbs.nonEmpty)

  private def findClassMapping(handlerClass: TypeElement): Option[Mapping] =
    listLineage(handlerClass).iterator.map(readMapping).find(!_.isEmpty)

  private def findConventionalVerbs(method: Routine, owner: TypeElement): Seq[String] =
    def takesRequest = method.parameterTypes.headOption.exists(RouteRules.servletRequestTypes)
    def isAction     = owner.supertypes.exists(name => Seq(name, Types.simple(name)).exists(RouteRules.actionTypes))
    RouteRules.servletMethods.get(method.name).filter(_ => takesRequest).toSeq ++
      Option.when(RouteRules.actionMethods(method.name) && isAction)(AnyVerb)

  private def findConfiguredRoutes(method: Routine, owner: TypeElement): Seq[Route] =
    if !configuredMethodNames(method.name) || !method.modifiers.contains("public") then Nil
    else
      val handlerClasses = owner +: listInheritors(method, owner)
      handlerClasses.flatMap(handlerClass => tagValues(handlerClass.node, s"route:${method.name}")).map(Route(
        AnyVerb,
        _
      ))

  private lazy val configuredMethodNames: Set[String] = index.cpg.tag.name.collect { case s"route:$name" => name }.toSet

  /** The classes whose instances run `method`. A base class counts only if it may be registered itself. */
  private def listHandlerClasses(method: Routine, owner: TypeElement): Seq[TypeElement] =
    val inheritors   = listInheritors(method, owner).filter(isConcrete)
    def isRegistered = owner.annotations.nonEmpty || tagValues(owner.node, "route").hasNext
    if inheritors.isEmpty || isConcrete(owner) && isRegistered then owner +: inheritors else inheritors

  /** The subtypes of `owner` that do not override `method`. */
  private def listInheritors(method: Routine, owner: TypeElement): Seq[TypeElement] =
    index.types.inProject(index.semantics.hierarchy.getSubtypes(owner.node.fullName).distinct).filter: subtype =>
      val descendants = listLineage(subtype).filter(_.supertypes.contains(owner.node.fullName))
      descendants.nonEmpty && descendants.forall(listDeclarations(_, method).forall(!overrides(_, method)))

  /** `visitedClasses` ends the recursion if a resource is its own sub-resource. */
  private def findPrefixes(handlerClass: TypeElement, visitedClasses: Set[TypeElement]): Seq[String] =
    val lineage = listLineage(handlerClass)
    val locatedPrefixes =
      for
        locator <- lineage.flatMap(locatorsByResource).distinct
        parent  <- locator.namedClass.toSeq if parent != handlerClass && !visitedClasses(parent)
        prefix  <- orEmptyPath(findPrefixes(parent, visitedClasses + handlerClass))
        path    <- readMapping(locator).paths
      yield joinPaths(prefix, path)
    lineage.map(readMapping(_).paths).find(_.nonEmpty).getOrElse(Nil) ++ tagValues(handlerClass.node, "route") ++
      locatedPrefixes

  /** A locator has a path but no verb, and returns the object that handles the rest of the path. */
  private lazy val locatorsByResource: Map[TypeElement, Seq[Routine]] =
    val annotatedMethods = index.cpg.annotation.astParent.isMethod.distinct.flatMap(index.at(_).as[Routine])
    val locators = annotatedMethods.filter: method =>
      val mapping = readMapping(method)
      mapping.isLocator && mapping.verbs.isEmpty
    val pairs = for locator <- locators.toSeq; resource <- listResultClasses(locator) yield resource -> locator
    pairs.groupMap(_._1)(_._2).withDefaultValue(Nil)

  private def listResultClasses(locator: Routine): Seq[TypeElement] =
    val returnedTypes = locator.node.ast.isReturn.astChildren.flatMap(Expressions.typeOf)
    index.types.inProject((locator.types ++ returnedTypes).distinct)

  private def isImplementedElsewhere(method: Routine): Boolean =
    method.modifiers.contains("abstract") &&
      index.cpg.method.nameExact(method.name).flatMap(index.at(_).as[Routine]).exists(overrides(_, method))

  private def overrides(method: Routine, inherited: Routine): Boolean =
    method.overridden.exists(_.qualified.contains(inherited.fullName))

  private def listLineage(owner: TypeElement): Seq[TypeElement] = owner +: index.types.inProject(owner.supertypes)

  private def listDeclarations(owner: TypeElement, method: Routine): Iterator[Routine] =
    owner.node.method.nameExact(method.name).flatMap(index.at(_).as[Routine]).filter(_.arity == method.arity)

  private def isConcrete(candidate: TypeElement): Boolean = !candidate.modifiers.exists(Set("abstract", "interface"))

  /** The verbs of a class and of its method add up. */
  private def combineVerbs(classVerbs: Seq[String], methodVerbs: Seq[String]): Seq[String] =
    val verbs = (methodVerbs ++ classVerbs).filter(_ != AnyVerb)
    if verbs.isEmpty then Seq(AnyVerb) else verbs

  private def orEmptyPath(paths: Seq[String]): Seq[String] = if paths.isEmpty then Seq("") else paths

  private def joinPaths(prefix: String, suffix: String): String =
    (if suffix.isEmpty then s"/$prefix" else s"/$prefix/$suffix").replaceAll("/+", "/")
