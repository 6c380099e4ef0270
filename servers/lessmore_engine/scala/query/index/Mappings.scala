package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*

import scala.collection.mutable

/** What the annotations of one class or method state. `isLocator` marks a path that can lead to a sub-resource. */
private final case class Mapping(verbs: Seq[String], paths: Seq[String], isClient: Boolean, isLocator: Boolean):
  def isEmpty: Boolean = verbs.isEmpty && paths.isEmpty && !isClient

/** Reads routing annotations, also through the project's own annotations that are composed of them. */
private final class Mappings(index: SourceIndex):
  private val composedByType = mutable.HashMap.empty[String, Mapping]
  private val NoMapping      = Mapping(Nil, Nil, false, false)

  def readMapping(declaration: Element): Mapping =
    val mappings = declaration.annotations.flatMap(_.as[AnnotationUse]).map(readAnnotation)
    Mapping(
      mappings.flatMap(_.verbs),
      mappings.flatMap(_.paths),
      mappings.exists(_.isClient),
      mappings.exists(_.isLocator)
    )

  private def readAnnotation(annotation: AnnotationUse): Mapping =
    val names                             = listNames(annotation)
    def isListed(candidates: Set[String]) = names.exists(candidates)
    val defaultVerb                       = names.flatMap(RouteRules.verbAnnotations.get).headOption
    val hasPath                           = isListed(RouteRules.pathAnnotations)
    val mapping = Mapping(
      defaultVerb.fold(Nil)(verb => readVerbs(annotation, Seq(verb))),
      if hasPath then readValues(annotation, RouteRules.pathAttributes) else Nil,
      isListed(RouteRules.clientAnnotations),
      isListed(RouteRules.locatorAnnotations)
    )
    if mapping.isEmpty && !hasPath then readComposedAnnotation(annotation) else mapping

  private def readComposedAnnotation(annotation: AnnotationUse): Mapping =
    val typeName     = annotation.node.fullName
    val declarations = index.types.inProject(Seq(typeName))
    if !composedByType.contains(typeName) then
      composedByType(typeName) = NoMapping // Ends the recursion if annotations annotate each other.
      declarations.headOption.foreach(declaration => composedByType(typeName) = readMapping(declaration))
    val composed = composedByType(typeName)
    if composed.isEmpty then composed
    else
      val paths = readValues(annotation, RouteRules.pathAttributes)
      val verbs = if composed.verbs.isEmpty then Nil else readVerbs(annotation, composed.verbs)
      composed.copy(verbs = verbs, paths = if paths.isEmpty then composed.paths else paths)

  /** A rule gives a qualified name if another library has an annotation of the same simple name. */
  private def listNames(annotation: AnnotationUse): Seq[String] =
    val isQualified = annotation.node.fullName.contains('.')
    val packages    = if isQualified then Nil else wildcardImports.getOrElse(annotation.file, Nil)
    Seq(annotation.name, annotation.node.fullName) ++ packages.map(name => s"$name.${annotation.name}")

  private lazy val wildcardImports: Map[SourceFile, Seq[String]] =
    index.cpg.imports.filter(_.isWildcard.contains(true)).toSeq.groupMap(index.at(_).file)(_.importedEntity.mkString)

  private def readVerbs(annotation: Element, defaultVerbs: Seq[String]): Seq[String] =
    val verbs = readValues(annotation, Seq("method")).map(lastSegment)
    if verbs.isEmpty then defaultVerbs else verbs

  private def readValues(annotation: Element, attributes: Seq[String]): Seq[String] =
    annotation.operandsAt(attributes).collect { case literal: AnnotationLiteral => literal.name }
