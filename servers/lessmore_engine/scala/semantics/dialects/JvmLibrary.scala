package lessmore.semantics.dialects

import lessmore.semantics.Dialect

import scala.util.Try

/** The standard library of the languages that run on the JVM. */
trait JvmLibrary extends Dialect:
  override val rootType: Option[String]               = Some("java.lang.Object")
  override val stringType: Option[String]             = Some("java.lang.String")
  override val enumBaseType: Option[String]           = Some("java.lang.Enum")
  override val exceptionBaseType: Option[String]      = Some("java.lang.Throwable")
  override val stringConversionMethod: Option[String] = Some("toString")
  override val resourceCloseMethod: Option[String]    = Some("close")
  override val overrideAnnotation: Option[String]     = Some("Override")
  override val enumListMethods: Set[String]           = Set("values")
  override val enumLookupMethods: Set[String]         = Set("valueOf")
  override val booleanTypes: Set[String]              = Set("boolean", "java.lang.Boolean")
  override val rootMethods: Set[String]               = Set("toString", "equals", "hashCode", "clone", "finalize")

  override def isStandardLibraryType(typeName: String): Boolean = typeName.startsWith("java.")

  override def declaresLibraryMethod(
      typeName: String,
      methodName: String,
      parameterTypes: Seq[String]
  ): Option[Boolean] =
    Try(Class.forName(typeName, false, ClassLoader.getPlatformClassLoader)).toOption.map: libraryClass =>
      libraryClass.getDeclaredMethods.exists: method =>
        method.getName == methodName && method.getGenericParameterTypes.corresponds(parameterTypes):
          case (declaredType: Class[?], simpleName) => declaredType.getSimpleName == simpleName
          case _                                    => true // A generic type matches any.

  override def foldStringMethod(methodName: String, operands: List[Any]): Option[Any] =
    PartialFunction.condOpt((methodName, operands)):
      case ("length", List(text: String))                                             => text.length
      case ("isEmpty", List(text: String))                                            => text.isEmpty
      case ("equals", List(text: String, other: String))                              => text == other
      case ("charAt", List(text: String, index: Int)) if text.indices.contains(index) => text(index)
