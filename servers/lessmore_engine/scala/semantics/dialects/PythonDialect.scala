package lessmore.semantics.dialects

import io.shiftleft.codepropertygraph.generated.nodes.Method
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Dialect

object PythonDialect extends Dialect:
  private val AdapterName  = ".*<(metaClass\\w+|fakeNew)>".r
  private val ProtocolName = "__a?(iter|next|enter|exit)__".r

  override val initializerMethod: Option[String] = Some("__init__")
  override val receiverParameter: Option[String] = Some("self")
  override val booleanTypes: Set[String]         = Set("bool", "__builtin.bool")
  override val nullLiterals: Set[String]         = Set("None")

  override val hasModuleScopes      = true
  override val hasRawStrings        = true
  override val hasNegativeIndexes   = true
  override val hasDeclaredFields    = false
  override val hasCharacterLiterals = false
  override val hasGoto              = false

  override def isUncalledAdapter(method: Method): Boolean = AdapterName.matches(method.name)

  override def isProtocolMethod(name: String): Boolean = ProtocolName.matches(name)
