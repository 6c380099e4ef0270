package lessmore.query

import ujson.{Arr, Null, Num, Obj, Str}

/** How each column describes an element. */
private[query] object Columns:
  private val MaxText = 300

  private type Reader = Element => ujson.Value

  private def shortened(text: String): ujson.Value =
    if text.length <= MaxText then Str(text)
    else Str(text.take(if text(MaxText).isLowSurrogate then MaxText - 1 else MaxText) + "…")

  private def text(read: Element => IterableOnce[String]): Reader =
    read(_).iterator.filter(_.nonEmpty).toSeq match
      case Seq()  => Null
      case values => Str(values.mkString(" | "))

  private def list(read: Element => Seq[String]): Reader = element => Arr.from(read(element).map(shortened))

  private def value(element: Element): ujson.Value =
    val values = element.operandElements(Nil).map: operand =>
      operand.constants.headOption.fold(shortened(operand.code))(Str(_))
    if values.sizeIs > 1 then Arr.from(values) else values.headOption.getOrElse(Null)

  private def signature(element: Element): Option[String] = element match
    case call: CallSite => Some(call.signature)
    case _              => element.methods.headOption.map(_.signature)

  private def inputs(element: Element): Seq[String] =
    element.methods.take(1).flatMap(_.parameters).map: parameter =>
      (parameter.annotations.map(_.code) :+ parameter.code).mkString(" ")

  private def routes(element: Element): Seq[Route] = element match
    case endpoint: Endpoint => Seq(endpoint.route)
    case _                  => element.methods.flatMap(_.routes)

  private val table: Map[String, Reader] = Map(
    "name" -> text(element => Some(element.name)),
    "code" -> (element => shortened(element.code)),
    "file" -> text(element => Some(element.file.name)),
    "lineNumber" -> (element => Num(element.line)),
    "method" -> text(_.methods.headOption.map(_.name)),
    "class" -> text(_.namedClass.map(_.name)),
    "package" -> text(element => Some(element.file.packageName)),
    "fullName" -> text(element => Some(element.fullName)),
    "type" -> text(_.types.map(Types.simple)),
    "signature" -> text(signature),
    "modifiers" -> list(_.modifiers.sorted),
    "annotations" -> list(_.annotations.map(_.code)),
    "receiver" -> text(_.as[CallSite].map(_.receiverType.fold(Types.Unresolved)(Types.simple))),
    "arity" -> (element => Num(element.arity)),
    "arguments" -> list(_.operandElements(Nil).map(_.code)),
    "value" -> value,
    "lines" -> (element => Num(element.lines)),
    "firstLine" -> (element => Num(element.as[Routine].headOption.fold(element.line)(_.firstLine))),
    "kind" -> text(element => Some(element.kind)),
    "verb" -> text(routes(_).map(_.verb).distinct),
    "route" -> text(routes(_).map(_.path).distinct),
    "inputs" -> list(inputs)
  )

  def reader(column: String): Element => ujson.Value =
    val read = lookUp("column", table, column)
    {
      case endpoint: Endpoint if !Set("verb", "route", "kind")(column) => read(endpoint.handler)
      case element                                                     => read(element)
    }

  private def described(columns: String*): Element => Obj =
    val readers = columns.map(column => column -> reader(column))
    element => Obj.from(readers.map((column, read) => column -> read(element)))

  private val source = described("name", "code", "method", "class", "file", "lineNumber")
  private val step   = described("code", "method", "file", "lineNumber")

  def flowReader(column: String): Trace => ujson.Value = column match
    case "source"        => source.compose(_.source)
    case "path"          => trace => Arr.from(trace.steps.map(step))
    case s"source.$name" => reader(name).compose(_.source)
    case _               => reader(column.stripPrefix("sink.")).compose(_.sink)
