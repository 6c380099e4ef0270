package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.codepropertygraph.generated.{ModifierTypes, Operators}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*

import scala.collection.mutable

/** Recognises the expressions whose type cannot carry an attacker's text: numbers, enums, dates and the like. */
private final class HarmlessTypes(program: CheckedProgram):
  import program.semantics.{cpg, dialect, hierarchy, models}

  private val verdicts = mutable.HashMap.empty[String, Boolean]

  private val GenericDeclaration = """(?s)(?:.*\s)?[\w.]+<([\w.,<>\s]+)>\s+\w+""".r

  def isHarmless(node: AstNode): Boolean = program.rules.harmlessTypes.nonEmpty && (node match
    case _ if models.codePointTypes(typeOf(node)) => isNumberForCertain(node)
    case _ if isHarmlessType(typeOf(node))        => true
    case parameter: MethodParameterIn             => hasHarmlessElements(parameter)
    case access: Call                             => hierarchy.resolveField(access).exists(hasHarmlessElements)
    case _                                        => false
  )

  /** An integer can be the code of a character, unless it is formatted as a number or stored in a field. */
  private def isNumberForCertain(node: AstNode): Boolean = isFieldAccess(node) || parent(node).exists:
    case call @ Operation(Operators.addition, _) => dialect.stringType.contains(typeOf(call))
    case _                                       => false

  private def isHarmlessType(typeName: String): Boolean = verdicts.getOrElseUpdate(
    typeName,
    program.rules.harmlessTypes(typeName.stripSuffix("[]")) || isStatelessEnum(typeName.stripSuffix("[]"))
  )

  /** An enum that serves as a singleton can hold anything. */
  private def isStatelessEnum(typeName: String): Boolean =
    hierarchy.isEnum(typeName) && hierarchy.findDeclaration(typeName).exists(_.member.forall: field =>
      has(field, ModifierTypes.STATIC) || typeOf(field) == typeName ||
        has(field, ModifierTypes.FINAL) && models.immutableTypes(typeOf(field)))

  /** The graph erases type arguments, so they are read from the declaration's code. */
  private def hasHarmlessElements(declaration: AstNode): Boolean = declaration.code match
    case GenericDeclaration(arguments) if dialect.isStandardLibraryType(typeOf(declaration)) =>
      arguments.split("[,<>\\s]+").forall(name => harmlessSimpleNames(getSimpleName(name)))
    case _ => false

  private def getSimpleName(typeName: String): String = typeName.split("[.$]").lastOption.getOrElse("")

  private lazy val harmlessSimpleNames: Set[String] =
    val (enums, others) = cpg.typeDecl.internal.fullName.toSet.partition(isStatelessEnum)
    (program.rules.harmlessTypes ++ enums).map(getSimpleName) -- others.map(getSimpleName)
