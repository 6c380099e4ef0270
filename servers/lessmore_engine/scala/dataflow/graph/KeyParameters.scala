package lessmore.dataflow.graph

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.*
import lessmore.semantics.{LibraryModels, ModelRule, ProgramSemantics}

import scala.collection.mutable

/** A parameter and the constant that a call passes for it. */
final case class ConstantKey(port: Int, key: String)

/** Finds the methods that wrap a map, such as `get(String key)`, and the constant keys that they are called with.
  *
  * Such a method is lowered once for each key, so that its callers' keys stay apart.
  */
private final class KeyParameters(semantics: ProgramSemantics):
  import semantics.{calls, constants, dialect, hierarchy, models}

  private val portCache = mutable.HashMap.empty[(Method, Int), Option[Int]]
  private val keyCache  = mutable.HashMap.empty[Method, Seq[ConstantKey]]

  def getKeys(method: Method): Seq[ConstantKey] =
    keyCache.getOrElseUpdate(method, findKeys(method, Limits.MaxKeyWrapperDepth))

  private def findKeys(method: Method, depth: Int): Seq[ConstantKey] =
    findKeyPort(method, Limits.MaxKeyWrapperDepth).toSeq.flatMap: port =>
      val keys = calls.getCallsTo(method).flatMap(_.argumentOption(port)).flatMap:
        case variable: Identifier if depth > 0 =>
          for
            caller    <- enclosingMethod(variable).toSeq
            parameter <- caller.parameter.nameExact(variable.name).toSeq
            outer     <- findKeys(caller, depth - 1) if outer.port == parameter.index
          yield outer.key
        case argument => constants.fold(argument).collect { case key: String => key }
      keys.distinct.sorted.take(Limits.MaxKeysPerWrapper).map(ConstantKey(port, _))

  private def findKeyPort(method: Method, depth: Int): Option[Int] = portCache.getOrElseUpdate(
    (method, depth), {
      def isKeyUse(use: Identifier) = parent(use).exists:
        case call: Call if !call.name.startsWith("<operator") =>
          use.argumentIndex == 1 && hasKeyedModel(call) ||
          depth > 0 && calls.getCallees(call).exists(findKeyPort(_, depth - 1).contains(use.argumentIndex))
        case _ => false
      val lineCount  = method.lineNumberEnd.zip(method.lineNumber).fold(0)(_ - _)
      val isEligible = !dialect.hasIndirectAssignment && lineCount <= Limits.MaxKeyWrapperLines && !isLambda(method)
      method.parameter.filter(parameter =>
        isEligible && parameter.index > 0 && dialect.stringType.contains(typeOf(parameter))
      )
        .filter(_.referencingIdentifiers.exists(isKeyUse)).map(_.index).minOption
    }
  )

  private def hasKeyedModel(call: Call): Boolean = calls.getCallees(call).exists(_.isExternal) && {
    val typeNames = hierarchy.getSupertypes(ownerAndName(call.methodFullName)._1) :+ LibraryModels.AnyType
    models.findRules(typeNames, call.name, call.argument.argumentIndexGt(0).size).exists:
      _.exists:
        case ModelRule.Copy(from, to) => (from.selectors ++ to.selectors).contains("[1]")
        case _                        => false
  }
