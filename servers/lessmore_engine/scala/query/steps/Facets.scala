package lessmore.query

/** What each filter reads of an element. */
private[query] object Facets:
  private def whole(spellings: Element => Seq[String]) = TextFacet(Extent.Whole, spellings)
  private def types(of: Element => Seq[String])        = NameFacet(element => of(element).map(element.index.types.name))

  private val table: Map[String, Facet] = Map(
    "name" -> NameFacet(element => Seq(element.spelling)),
    "method" -> NameFacet(_.methods.map(_.spelling)),
    "class" -> NameFacet(_.scopeClasses.map(_.spelling)),
    "receiver" -> NameFacet(_.as[CallSite].flatMap(_.receiverNames)),
    "overrides" -> NameFacet(_.as[Routine].flatMap(_.overridden)),
    "type" -> types(_.types),
    "parameter_type" -> types(_.as[Routine].flatMap(_.parameters.flatMap(_.types))),
    "throws" -> types(_.as[Routine].flatMap(_.declaredExceptions)),
    "supertype" -> types(_.as[TypeElement].flatMap(_.supertypes)),
    "directSupertype" -> types(_.as[TypeElement].flatMap(_.directSupertypes)),
    // With its trailing dot, a package also matches the pattern for what lies beneath it.
    "package" -> TextFacet(Extent.DottedEnd, element => Seq(element.file.packageName, element.file.packagePrefix)),
    "file" -> TextFacet(Extent.PathEnd, element => Seq(element.file.name)),
    "code" -> TextFacet(Extent.Anywhere, element => Seq(element.code)),
    "value" -> whole(_.constants),
    "modifiers" -> whole(_.modifiers),
    "argument" -> whole(_.positions),
    "verb" -> whole(_.as[Endpoint].flatMap(_.verbs)),
    "route" -> whole(_.as[Endpoint].map(_.route.path))
  )

  def apply(name: String): Facet = lookUp("filter", table, name)

  private val measures: Map[String, Element => Int] =
    Map("arity" -> (_.arity), "lines" -> (_.lines), "line" -> (_.line))

  def measure(name: String): Element => Int = lookUp("measure", measures, name)
