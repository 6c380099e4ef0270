package lessmore.query

import io.joern.x2cpg.Defines.{UnresolvedNamespace, UnresolvedSignature}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.TypeHierarchy

import scala.collection.mutable

/** The types of one graph under the names that users see. */
private[query] final class Types(hierarchy: TypeHierarchy, index: SourceIndex):
  private val names      = mutable.HashMap.empty[String, Name]
  private val ancestries = mutable.HashMap.empty[String, Seq[String]]

  def name(fullName: String): Name =
    names.getOrElseUpdate(fullName, Name(Seq(Types.simple(fullName)), Seq(Types.dotted(fullName), fullName)))

  def parents(fullName: String): Seq[String] =
    hierarchy.getDirectSupertypes(fullName).flatMap(Types.known).distinct

  def ancestors(fullName: String): Seq[String] =
    ancestries.getOrElseUpdate(fullName, hierarchy.getSupertypes(fullName).tail.flatMap(Types.known).distinct)

  def inProject(fullNames: Seq[String]): Seq[TypeElement] =
    fullNames.flatMap(hierarchy.getDeclarations).flatMap(index.at(_).as[TypeElement])

  /** The type itself or, for an anonymous class, the one that it extends. */
  def visible(fullName: String): String =
    if hierarchy.getDeclarations(fullName).exists(isAnonymous) then parents(fullName).lastOption.getOrElse(fullName)
    else fullName

  /** The graph erases a type variable to its bound; the declaration's text, which ends in its name, still has it. */
  def declared(fullName: String, declaration: String): Seq[String] =
    Types.Variable.findFirstMatchIn(declaration) match
      case Some(found)
          if index.dialect.erasesTypeVariables && !Types.simple(fullName).startsWith(found.group(1) + "[") &&
            Types.simple(fullName) != found.group(1) =>
        Seq(found.group(1) + found.group(2).replace("...", "[]"))
      case _ => Types.known(fullName).toSeq

  /** Whether a supertype has a method that the given one overrides. Of an unknown one, only an annotation can tell. */
  def declares(supertype: String, method: Routine): Boolean =
    val own = inProject(Seq(supertype)).map(_.node)
    if own.nonEmpty then
      own.method.nameExact(method.name).flatMap(index.at(_).as[Routine]).exists: inherited =>
        inherited.arity == method.arity && inherited.parameterTypes.zip(method.parameterTypes).forall: (above, below) =>
          above == below || Types.VariableName.matches(above)
    else
      index.dialect.declaresLibraryMethod(supertype, method.name, method.parameterTypes).getOrElse:
        method.annotations.exists(annotation => index.dialect.overrideAnnotation.contains(annotation.name))

private[query] object Types:
  val Unresolved = "?"

  private val VariableName = """[A-Z]\d?(\[\])*""".r
  private val Variable     = """(?:^|\s)([A-Z]\d?)((?:\[\]|\.\.\.)*)\s+[\w$]+\s*$""".r
  private val Nesting      = """(?<=\w)\$(?=\p{L})""".r

  def known(fullName: String): Option[String] =
    Some(fullName.stripPrefix(s"$UnresolvedNamespace."))
      .filterNot(name => name.isEmpty || name == "ANY" || name == "<empty>" || name.startsWith("<unknown"))
      .filterNot(_ == UnresolvedNamespace)

  /** Python's names begin with their file: `a/b.py:<module>.C` is `a.b.C`. */
  def dotted(fullName: String): String =
    val nested = if fullName.contains('$') then Nesting.replaceAllIn(fullName, ".") else fullName
    nested.replace("/__init__.py:<module>", "").replace(".py:<module>", "").replace('/', '.')

  def simple(fullName: String): String = lastSegment(dotted(fullName))

  def withoutSignature(methodFullName: String): String =
    val colon  = methodFullName.lastIndexOf(':')
    val signed = methodFullName.endsWith(")") || methodFullName.endsWith(UnresolvedSignature)
    if colon > 0 && signed then methodFullName.take(colon) else methodFullName

  def parameters(signature: String): Option[Seq[String]] =
    Option.when(signature.endsWith(")") && !signature.contains(UnresolvedSignature)):
      signature.dropWhile(_ != '(').drop(1).dropRight(1).split(',').toSeq.filter(_.nonEmpty).map(simple)
