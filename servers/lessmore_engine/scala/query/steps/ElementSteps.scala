package lessmore.query

import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.codepropertygraph.generated.nodes.AstNode
import io.shiftleft.semanticcpg.language.*

extension (cpg: Cpg)
  def elements(kind: String)(using context: GraphContext): Iterator[Element] = Selection(context.index.pool(kind))

extension (nodes: Iterator[AstNode])
  /** Leads from Joern's own steps into these. */
  def asElements(using context: GraphContext): Iterator[Element] = nodes.map(context.index.at)

extension (elements: Iterator[Element])
  def matching(facet: String, patterns: String*): Iterator[Element] =
    val narrowed =
      Some(elements).collect { case selection: Selection => selection }.flatMap(_.narrowed(facet, patterns))
    narrowed.getOrElse(elements.filter(Facets(facet).matcher(patterns)))

  def notMatching(facet: String, patterns: String*): Iterator[Element] =
    elements.filterNot(Facets(facet).matcher(patterns))

  def between(measure: String, low: Int, high: Int): Iterator[Element] = elements.filter(inRange(measure, low, high))

  def notBetween(measure: String, low: Int, high: Int): Iterator[Element] =
    elements.filterNot(inRange(measure, low, high))

  def among(kind: String): Iterator[Element] =
    elements.filter(element => element.index.pool(kind).has(element)).distinct

  def inside(containers: Set[Element]): Iterator[Element]  = elements.filter(_.enclosing.exists(containers))
  def outside(containers: Set[Element]): Iterator[Element] = elements.filterNot(_.enclosing.exists(containers))

  def withOperand(selected: Set[Element], positions: String*): Iterator[Element] =
    elements.filter(_.operandElements(positions).exists(selected))

  def withoutOperand(selected: Set[Element], positions: String*): Iterator[Element] =
    elements.filterNot(_.operandElements(positions).exists(selected))

  /** The calls whose result receives one of `setters` on every path before it is used. */
  def configuredBy(setters: Set[Element]): Iterator[Element] = together(elements): (index, creations) =>
    val analysis = ConfigurationAnalysis(index, setters.map(_.node))
    creations.filter(_.node.start.isCall.exists(analysis.isConfigured))

  def enclosing: Iterator[Element] = elements.flatMap(_.enclosing)
  def annotated: Iterator[Element] = elements.flatMap(_.parent)

  /** The arguments, attributes or operands at these positions; at all of them if none is given. */
  def operandsAt(positions: String*): Iterator[Element] = elements.flatMap(_.operandElements(positions))

  def declaringClass: Iterator[Element] = elements.flatMap(_.namedClass)

  def declaredMethods: Iterator[Element] = together(elements): (index, classes) =>
    val selected = classes.toSet
    index.pool("caller").all.filter(_.namedClass.exists(selected))

  def subtypes(depth: Int): Iterator[Element] = together(elements): (index, classes) =>
    val all      = index.pool("anyClass").all.flatMap(_.as[TypeElement])
    val children = indexed(all)(subtype => index.types.inProject(subtype.directSupertypes))
    closure(classes.flatMap(_.as[TypeElement]), depth)(children)

  def callSites: Iterator[Element] = elements.flatMap(method => method.index.calls.callSites(method))
  def callsMade: Iterator[Element] = elements.flatMap(method => method.index.calls.callsMade(method))

  /** From calls to the methods that make them, and on to their callers. */
  def callers(depth: Int): Iterator[Element] = together(elements)(_.calls.callers(_, depth))
  def callees(depth: Int): Iterator[Element] = together(elements)(_.calls.callees(_, depth))

  def endpoints: Iterator[Element] =
    for handler <- elements.flatMap(_.as[Routine]); route <- handler.routes.distinct yield Endpoint(handler, route)

  def handler: Iterator[Element] = elements.flatMap(_.as[Endpoint]).map(_.handler).distinct

  def spellings(facet: String): Iterator[String] = elements.flatMap(Facets(facet).spellings).distinct

  /** One row for each piece of source, in source order. */
  def rows(columns: String*): Iterator[Row] =
    val readers = columns.map(column => column -> Columns.reader(column))
    val order   = Element.inSourceOrder.orElseBy(_.as[Endpoint].map(it => (it.route.path, it.route.verb)).headOption)
    sortedDistinct(elements, order).map(element => Row(readers.map((column, read) => column -> read(element))))

private def inRange(measure: String, low: Int, high: Int): Element => Boolean =
  Facets.measure(measure).andThen(size => low <= size && size <= high)

private def together(elements: Iterator[Element])(step: (SourceIndex, Seq[Element]) => IterableOnce[Element]) =
  val all = elements.toSeq
  all.headOption.iterator.flatMap(first => step(first.index, all))
