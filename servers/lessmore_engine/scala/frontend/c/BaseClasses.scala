package lessmore.frontend.c

import io.shiftleft.codepropertygraph.generated.{Cpg, PropertyNames}
import io.shiftleft.semanticcpg.language.*
import lessmore.frontend.common.*

private val GlobalName = """(?<![\w>])::([\w:]+)""".r

/** Replaces the name of each base class, which Joern records as written, with the full name of its declaration. */
private def qualifyBaseClasses(cpg: Cpg): Unit =
  val declarations    = cpg.typeDecl.isExternal(false).toSeq
  val fullNamesByName = declarations.groupMap(_.name)(_.fullName)

  def resolveBase(derived: String, base: String): String =
    val candidates = fullNamesByName.getOrElse(base.split('.').last, Nil).distinct.filter(_ != derived)
    val scopes     = derived.split('.').init.inits
    val inScope    = scopes.map(scope => (scope :+ base).mkString(".")).find(candidates.contains)
    // A name that no enclosing scope declares comes from a `using` directive.
    val imported = Some(candidates.filter(_.endsWith(s".$base"))).collect { case Seq(only) => only }
    inScope.orElse(imported).getOrElse(base)

  change(cpg): diff =>
    for declaration <- declarations if declaration.inheritsFromTypeFullName.nonEmpty do
      // Joern drops the leading `::` of a name in the global namespace.
      val globalNames = GlobalName.findAllMatchIn(declaration.code.takeWhile(_ != '{')).map(_.group(1)).toSet
      val bases = declaration.inheritsFromTypeFullName.map: base =>
        if globalNames(base.replace(".", "::")) then base else resolveBase(declaration.fullName, base)
      diff.setNodeProperty(declaration, PropertyNames.INHERITS_FROM_TYPE_FULL_NAME, bases)
