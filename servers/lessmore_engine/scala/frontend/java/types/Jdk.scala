package lessmore.frontend.java.types

import java.lang.reflect.{Array as _, Constructor as _, Member as _, *}
import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters.*
import scala.util.Try

/** The JDK's classes, read by reflection from the runtime that the importer runs on. None is initialised. */
object Jdk:
  private val packages =
    ModuleLayer.boot.modules.asScala.flatMap(module => module.getPackages.asScala.filter(module.isExported))

  private val byName  = TrieMap.empty[String, Option[ClassInfo]]
  private val byClass = TrieMap.empty[Class[?], ClassInfo]

  def find(binaryName: String): Option[ClassInfo] =
    def load = Try(Class.forName(binaryName, false, ClassLoader.getPlatformClassLoader)).toOption
    if !packages(binaryName.take(binaryName.lastIndexOf('.'))) then None
    else byName.getOrElseUpdate(binaryName, load.filter(isVisible(_)).map(of))

  def named(binaryName: String, arguments: Ty*): ClassType = ClassType(find(binaryName).get, arguments)

  val Object: ClassType       = named("java.lang.Object")
  val String: ClassType       = named("java.lang.String")
  val Serializable: ClassType = named("java.io.Serializable")

  val Boxes: Map[Ty, Ty] = (Primitive.Widening :+ Primitive.Boolean).map { primitive =>
    val box = Map("int" -> "Integer", "char" -> "Character").getOrElse(primitive.name, primitive.name.capitalize)
    primitive -> named(s"java.lang.$box")
  }.toMap

  private def of(loaded: Class[?]): ClassInfo = byClass.getOrElseUpdate(loaded, Reflected(loaded))

  private def isVisible(loaded: Class[?]): Boolean = isVisible(loaded.getModifiers)

  private def isVisible(flags: Int): Boolean = Modifier.isPublic(flags) || Modifier.isProtected(flags)

  private def names(flags: Int): Set[String] = Modifier.toString(flags).toUpperCase.split(' ').toSet

  private def convert(typ: Type): Ty = typ match
    case plain: Class[?] if plain.isPrimitive => Primitive(plain.getName)
    case plain: Class[?] if plain.isArray     => ArrayOf(convert(plain.getComponentType))
    case plain: Class[?]                      => ClassType(of(plain))
    case generic: ParameterizedType =>
      ClassType(of(generic.getRawType.asInstanceOf[Class[?]]), generic.getActualTypeArguments.toSeq.map(convert))
    case array: GenericArrayType   => ArrayOf(convert(array.getGenericComponentType))
    case wildcard: WildcardType    => convert((wildcard.getLowerBounds ++ wildcard.getUpperBounds).head)
    case declared: TypeVariable[?] => variable(declared)

  private def variable(declared: TypeVariable[?]) = Variable(declared.getName, declared.getBounds.toSeq.map(convert))

  private final class Reflected(loaded: Class[?]) extends ClassInfo:
    val fullName: String                   = loaded.getName
    lazy val modifiers: Set[String]        = names(loaded.getModifiers)
    lazy val typeParameters: Seq[Variable] = loaded.getTypeParameters.toSeq.map(variable)

    lazy val parents: Seq[ClassType] =
      val superclass = if loaded.isInterface then Some(classOf[AnyRef]) else Option(loaded.getGenericSuperclass)
      (superclass.toSeq ++ loaded.getGenericInterfaces).flatMap(convert(_).classes)

    private lazy val callables: Map[String, Seq[Executable]] =
      val all = loaded.getDeclaredMethods.toSeq ++ loaded.getDeclaredConstructors
      all.filter(callable => isVisible(callable.getModifiers) && !callable.isSynthetic).groupBy:
        case method: Method => method.getName
        case _              => Constructor

    private val methods      = TrieMap.empty[String, Seq[MethodInfo]]
    private lazy val fields  = loaded.getDeclaredFields.filter(field => isVisible(field.getModifiers))
    private lazy val classes = loaded.getDeclaredClasses.filter(isVisible(_)).map(it => it.getSimpleName -> it).toMap

    def methodNames: Iterable[String] = callables.keys

    def declaredMethods(name: String): Seq[MethodInfo] =
      methods.getOrElseUpdate(name, callables.getOrElse(name, Nil).map(describe(name, _)).sortBy(_.signature))

    private def describe(name: String, callable: Executable): MethodInfo =
      val result = callable match
        case method: Method => convert(method.getGenericReturnType)
        case _              => Primitive.Void
      val variables  = callable.getTypeParameters.toSeq.map(variable)
      val parameters = callable.getGenericParameterTypes.toSeq.map(convert)
      MethodInfo(this, name, variables, parameters, result, callable.isVarArgs, names(callable.getModifiers))

    def declaredField(name: String): Option[FieldInfo] = fields.find(_.getName == name).map: field =>
      FieldInfo(this, name, convert(field.getGenericType), Modifier.isStatic(field.getModifiers))

    def declaredClass(name: String): Option[ClassInfo] = classes.get(name).map(of)
