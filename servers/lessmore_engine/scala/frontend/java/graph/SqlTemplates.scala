package lessmore.frontend.java.graph

/** Finds the properties that a MyBatis statement substitutes into its text with `${...}`. */
private object SqlTemplates:
  /** Property names, starting from the statement's parameter. */
  type PropertyPath = List[String]

  /** In a path, any element of a collection. */
  val AnyElement = "[]"

  private val Token         = """<(foreach|bind)\b((?:"[^"]*"|'[^']*'|[^>"'])*+)>|</foreach\s*>|\$\{([^}]*)\}""".r
  private val Attribute     = """(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""".r
  private val StringLiteral = """"[^"]*"|'[^']*'""".r
  private val Subscript     = """\[[^\]]*\]""".r
  private val Path          = """(?<![\w.@])[\p{L}_]\w*(?:\.(?:\w+|\[\]))*""".r

  /** MyBatis-Plus renders a condition builder with bound values. Its methods that take raw SQL are sinks themselves. */
  private val BoundProperties = Set("customSqlSegment", "sqlSegment", "sqlSet")

  def findSubstitutions(statement: String): Seq[PropertyPath] =
    var scopes = List(Map.empty[String, Seq[PropertyPath]])
    def resolve(expression: String): Seq[PropertyPath] = parsePaths(expression).flatMap: path =>
      scopes.flatMap(_.get(path.head)).headOption.fold(Seq(path))(_.map(_ ::: path.tail))
    val paths = Token.findAllMatchIn(statement).toList.flatMap: token =>
      lazy val attributes = parseAttributes(token.group(2))
      token.group(1) match
        case "foreach" =>
          val collections = resolve(attributes("collection"))
          scopes ::= Map(attributes("item") -> collections.map(_ :+ AnyElement), attributes("index") -> collections)
        case "bind" => scopes = scopes.head.updated(attributes("name"), resolve(attributes("value"))) :: scopes.tail
        case _ if token.group(3) == null => if scopes.sizeIs > 1 then scopes = scopes.tail
        case _                           =>
      Option(token.group(3)).toSeq.flatMap(resolve)
    paths.filterNot(_.exists(BoundProperties)).distinct

  private def parseAttributes(text: String): Map[String, String] =
    val pairs =
      Attribute.findAllMatchIn(text).map(pair => pair.group(1) -> Option(pair.group(2)).getOrElse(pair.group(3)))
    pairs.toMap.withDefaultValue("")

  private def parsePaths(expression: String): Seq[PropertyPath] =
    val normalized = Subscript.replaceAllIn(StringLiteral.replaceAllIn(expression, " "), s".$AnyElement")
    Path.findAllIn(normalized).map(_.split('.').toList).toSeq
