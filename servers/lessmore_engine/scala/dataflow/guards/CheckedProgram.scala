package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.{Call, Method}
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*
import lessmore.semantics.{ProgramSemantics, readDataFile}

import scala.collection.mutable

/** The lookups that all interpreters of one graph share. */
private final class CheckedProgram(val semantics: ProgramSemantics):
  import semantics.{calls, dialect, hierarchy}

  val rules: GuardRules               = GuardRules(readDataFile(s"guards/${semantics.language.modelsName}.json"))
  val constants: ConstantDeclarations = ConstantDeclarations(this)

  private val rulesByCall   = mutable.HashMap.empty[Call, Option[Rule]]
  private val calleesByCall = mutable.HashMap.empty[Call, Seq[Method]]
  private val nodeCounts    = mutable.HashMap.empty[Method, Int]
  private val regexes       = mutable.HashMap.empty[String, Option[ParsedRegex]]

  /** The project's method bodies that `call` may run. */
  def getCallees(call: Call): Seq[Method] =
    calleesByCall.getOrElseUpdate(call, calls.getCallees(call).filter(calls.hasBody))

  def countNodes(method: Method): Int = nodeCounts.getOrElseUpdate(method, descendants(method).size)

  def parseRegex(source: String): Option[ParsedRegex] = regexes.getOrElseUpdate(source, ParsedRegex.parse(source))

  def findRule(call: Call): Option[Rule] = rulesByCall.getOrElseUpdate(call, lookUpRule(call))

  /** A project's override of a library method, such as `equals`, does not hide that method's rule. */
  private def lookUpRule(call: Call): Option[Rule] =
    // A library's constant, such as `Strings.CS`, has no known type, so it is taken to be of its declaring class.
    val owner = (ownerAndName(call.methodFullName)._1, operands(call).find(_.argumentIndex == 0)) match
      case ("", Some(FieldAccess(base, _)))
          if hierarchy.findDeclaration(typeOf(base)).isEmpty && dialect.hasStaticFields =>
        typeOf(base)
      case (resolved, _) => resolved
    val arguments = operands(call).filter(operand => operand._argumentIn.nonEmpty && operand.argumentIndex != 0)
    val isOwn =
      if dialect.enforcesDeclaredTypes then hierarchy.findDeclaration(owner).nonEmpty && getCallees(call).nonEmpty
      else getCallees(call).nonEmpty
    if hierarchy.isEnum(owner) && dialect.enumLookupMethods(call.name) && getCallees(call).isEmpty then
      Some(Rule.parse("require listed 1"))
    else if isOwn then None
    else rules.findRule(hierarchy.getSupertypes(owner), call.name, arguments.size)
