package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.nodes.Method
import io.shiftleft.semanticcpg.language.*

/** What executing the declaration of a local variable does to the value bound to its name. */
enum DeclarationEffect:
  /** The name has no value until it is assigned. */
  case Unbind

  /** The name refers to new storage, such as a struct or a buffer, that can be filled without an assignment. */
  case Allocate

  /** The declaration is hoisted by the frontend, and is not a statement. */
  case NoEffect

/** All that shared code knows about a language and its frontend. The defaults suit a language that is not known.
  *
  * An implementation is an object in `dialects/`: `dialect = "java"` in a language's description selects `JavaDialect`.
  */
trait Dialect:
  // Types

  /** The supertype of all classes and arrays. */
  def rootType: Option[String]          = None
  def stringType: Option[String]        = None
  def enumBaseType: Option[String]      = None
  def exceptionBaseType: Option[String] = None

  def booleanTypes: Set[String] = Set("bool")

  final def isRootType(typeName: String): Boolean = rootType.contains(typeName)

  def isStandardLibraryType(typeName: String): Boolean = false

  /** Whether a parameter or a cast can only hold a value of its declared type. */
  def enforcesDeclaredTypes: Boolean = false

  /** Whether the graph has a type variable's bound where the source has its name. */
  def erasesTypeVariables: Boolean = false

  /** Whether the graph has an identifier or a field access, not a type reference, for a type or package name. */
  def hasTypeNameIdentifiers: Boolean = false

  /** The access modifier of a declaration that has none. */
  def defaultAccessModifier: Option[String] = None

  // Methods and calls

  /** Whether `method` is a declaration without a definition, although no modifier says so. */
  def isPrototype(method: Method): Boolean = method.block._astOut.isEmpty && !method.block.code.startsWith("{")

  /** Whether the frontend generated `method` to call others, and nothing calls it. */
  def isUncalledAdapter(method: Method): Boolean = false

  /** Whether a statement such as a loop calls the method, on objects that are mostly the standard library's. */
  def isProtocolMethod(name: String): Boolean = false

  /** Whether the receiver's class selects the target of a virtual call, among all the overrides that it is linked to. */
  def dispatchesOnReceiverClass: Boolean = false

  /** Whether the frontend leaves a call unlinked if its arguments need an implicit conversion. */
  def hasUnlinkedOverloads: Boolean = false

  /** Whether a reference to a named method is a function that calls it, and not the method itself. */
  def methodReferencesAreCalls: Boolean = false

  /** Whether a lambda can implement any interface that has a single abstract method. */
  def hasFunctionalInterfaces: Boolean = false

  /** The method that a call of a class runs on the new instance. */
  def initializerMethod: Option[String] = None

  /** The method that string concatenation calls on an operand. */
  def stringConversionMethod: Option[String] = None

  /** The method that a `try` statement calls on its resources. */
  def resourceCloseMethod: Option[String] = None

  /** The static methods that an enum has implicitly: those that return all of its constants, and those that return one. */
  def enumListMethods: Set[String]   = Set.empty
  def enumLookupMethods: Set[String] = Set.empty

  /** The methods of `rootType`. Overriding one does not make an object a callback. */
  def rootMethods: Set[String] = Set.empty

  def overrideAnnotation: Option[String] = None

  /** Whether a library type declares the method, if that is known. `parameterTypes` are simple names. */
  def declaresLibraryMethod(typeName: String, methodName: String, parameterTypes: Seq[String]): Option[Boolean] = None

  // Variables and fields

  /** The name of the parameter that holds the receiver, where the source spells one out. */
  def receiverParameter: Option[String] = None

  /** The identifiers that denote the same object as `this`. */
  def receiverAliases: Set[String] = Set.empty

  def declarationEffect: DeclarationEffect = DeclarationEffect.NoEffect

  /** Whether a block can declare a variable that hides one of an enclosing block. */
  def allowsShadowing: Boolean = false

  /** Whether a named function can be declared in another, and capture its variables. */
  def hasNestedFunctions: Boolean = true

  def hasGlobalVariables: Boolean = true

  /** Whether a global variable belongs to its file, unless it is imported. */
  def hasModuleScopes: Boolean = false

  /** Whether a pointer, a reference or a closure can assign to a variable or a field without naming it. */
  def hasIndirectAssignment: Boolean = true

  /** Whether the declared type of an access's base determines which class's field is accessed. */
  def hasDeclaredFields: Boolean = true

  /** Whether a field with the modifier `STATIC` is a single cell, whichever base it is accessed through. */
  def hasStaticFields: Boolean = false

  /** Whether `this.field = value` is sure to replace the field's value: no property or operator can intercept it. */
  def hasPlainFieldAssignment: Boolean = false

  // Expressions and statements

  /** The field that holds the length of an array, where arrays cannot grow. */
  def arrayLengthField: Option[String] = None

  /** Whether a negative index counts from the end. */
  def hasNegativeIndexes: Boolean = false

  def hasPointerArithmetic: Boolean = false

  /** Whether an array initializer in the graph may also initialize a struct. */
  def hasAggregateInitializers: Boolean = false

  /** Whether `'a'` is a character, and not a string. */
  def hasCharacterLiterals: Boolean = true

  /** Whether integers have the 32 and 64 bits of two's complement that `ConstantArithmetic` computes with. */
  def hasFixedWidthIntegers: Boolean = false

  /** Whether `+` concatenates strings. */
  def hasStringConcatenation: Boolean = true

  /** Whether the prefix `r` makes a string raw, and a backslash that starts no escape sequence stands for itself. */
  def hasRawStrings: Boolean = false

  def nullLiterals: Set[String] = Set("null")

  def hasGoto: Boolean = true

  /** The result of a method of `stringType` without side effects. `operands` start with the receiver. */
  def foldStringMethod(methodName: String, operands: List[Any]): Option[Any] = None
