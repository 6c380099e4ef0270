package lessmore.semantics.dialects

import lessmore.semantics.{DeclarationEffect, Dialect}

/** C and C++. */
object CDialect extends Dialect:
  override val declarationEffect: DeclarationEffect = DeclarationEffect.Allocate
  override val booleanTypes: Set[String]            = Set("bool", "_Bool", "int")
  override val nullLiterals: Set[String]            = Set("NULL", "nullptr")

  override val hasUnlinkedOverloads     = true
  override val allowsShadowing          = true
  override val hasPointerArithmetic     = true
  override val hasAggregateInitializers = true
  override val hasNestedFunctions       = false
  override val hasStringConcatenation   = false
