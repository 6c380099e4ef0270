package lessmore.semantics.dialects

import io.shiftleft.codepropertygraph.generated.nodes.Method
import lessmore.semantics.DeclarationEffect

object JavaDialect extends JvmLibrary:
  override val defaultAccessModifier: Option[String] = Some("package")
  override val arrayLengthField: Option[String]      = Some("length")
  override val receiverAliases: Set[String]          = Set("super")
  override val declarationEffect: DeclarationEffect  = DeclarationEffect.Unbind

  override val enforcesDeclaredTypes     = true
  override val erasesTypeVariables       = true
  override val hasTypeNameIdentifiers    = true
  override val dispatchesOnReceiverClass = true
  override val methodReferencesAreCalls  = true
  override val hasFunctionalInterfaces   = true
  override val hasStaticFields           = true
  override val hasPlainFieldAssignment   = true
  override val hasFixedWidthIntegers     = true
  override val hasNestedFunctions        = false
  override val hasGlobalVariables        = false
  override val hasIndirectAssignment     = false
  override val hasGoto                   = false

  override def isPrototype(method: Method): Boolean = false
