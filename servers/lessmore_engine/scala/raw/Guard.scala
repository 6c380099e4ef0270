package lessmore.raw

import scala.jdk.CollectionConverters.*
import scala.tools.asm.tree.*
import scala.tools.asm.{ClassReader, ConstantDynamic, Handle, Opcodes, Type}

/** Finds all that a query's classes use outside themselves, and holds it against the allowlist. */
private final class Guard(main: String, own: Map[String, ClassNode]):
  import Guard.*

  def violations: Iterator[String] = own.valuesIterator.flatMap(inClass)

  private def inClass(node: ClassNode): Iterator[String] =
    // Under a library's name, the library's class would be loaded in place of the one that was checked.
    val name = Option.unless(node.name.takeWhile(_ != '$') == main)(s"a class named ${node.name}")
    node.methods.asScala.iterator.flatMap(inMethod) ++ supertypes(node).flatMap(extending) ++ name

  private def inMethod(method: MethodNode): Iterator[String] =
    if (method.access & Opcodes.ACC_NATIVE) != 0 then Iterator(s"the native method ${method.name}")
    else if method.name == "finalize" then Iterator("a finalizer, which runs on another thread")
    else method.instructions.iterator.asScala.flatMap(inInstruction)

  private def inInstruction(instruction: AbstractInsnNode): Iterable[String] = instruction match
    case call: MethodInsnNode => using(call.owner, call.name, call.desc)
    case field: FieldInsnNode =>
      val writes = field.getOpcode == Opcodes.PUTFIELD || field.getOpcode == Opcodes.PUTSTATIC
      using(field.owner, field.name, field.desc, writes)
    case dynamic: InvokeDynamicInsnNode =>
      val makesLambda = dynamic.bsm.getOwner == "java/lang/invoke/LambdaMetafactory"
      val interface   = Option.when(makesLambda)(Type.getReturnType(dynamic.desc).getInternalName)
      (dynamic.bsm +: dynamic.bsmArgs.toSeq).flatMap(inConstant) ++ interface.flatMap(extending)
    case constant: LdcInsnNode => inConstant(constant.cst)
    case _                     => None

  private def inConstant(constant: Any): Option[String] = constant match
    case handle: Handle =>
      val writes = handle.getTag == Opcodes.H_PUTFIELD || handle.getTag == Opcodes.H_PUTSTATIC
      using(handle.getOwner, handle.getName, handle.getDesc, writes)
    case _: ConstantDynamic => Some("a dynamic constant")
    case _                  => None

  private def extending(name: String): Option[String] =
    Option.unless(own.contains(name) || Allowlist.allows(library(name), Allowlist.Extend))(
      s"extending ${Allowlist.nameOf(library(name))}"
    )

  /** A member is judged by the class that declares it, whichever subclass it is reached through. */
  private def using(owner: String, name: String, descriptor: String, writes: Boolean = false): Option[String] =
    val member = Allowlist.sourceName(name) + (if writes then "_=" else "")
    declarer(owner, name + descriptor) match
      case None if !own.contains(owner) => Some(spelled(library(owner), member))
      case found                        => found.filterNot(Allowlist.allows(_, member)).map(spelled(_, member))

  /** The library class that declares a member; none if the query declares it. */
  private def declarer(owner: String, signature: String): Option[Class[?]] = own.get(owner) match
    case Some(node) if declares(node, signature) => None
    case Some(node)                              => supertypes(node).flatMap(declarer(_, signature)).headOption
    case None if owner.startsWith("[")           => declarer("java/lang/Object", signature)
    case None                                    => Declarers.get(library(owner)).get(signature)

private object Guard:
  def check(compiled: Compiled): Unit =
    val nodes = compiled.classes.values.map: bytes =>
      val node = ClassNode()
      ClassReader(bytes).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES)
      node.name -> node
    val violations = new Guard(compiled.main, nodes.toMap).violations.distinct.take(ViolationsShown).toSeq
    if violations.nonEmpty then throw Refused(violations.mkString(", "))

  private val ViolationsShown = 5

  private def supertypes(node: ClassNode): Seq[String] = node.superName +: node.interfaces.asScala.toSeq

  private def declares(node: ClassNode, signature: String): Boolean =
    node.methods.asScala.exists(m => m.name + m.desc == signature) ||
      node.fields.asScala.exists(f => f.name + f.desc == signature)

  /** Loaded without running its initialiser. */
  private def library(name: String): Class[?] =
    try Class.forName(name.replace('/', '.'), false, getClass.getClassLoader)
    catch case _: ClassNotFoundException => throw Refused(name)

  private def spelled(owner: Class[?], member: String): String = member match
    case "<init>" => s"new ${Allowlist.nameOf(owner)}"
    case "MODULE" => Allowlist.nameOf(owner)
    case _        => s"${Allowlist.nameOf(owner)}.$member"

  /** For each name and descriptor that a class has, the class that declares it, in the JVM's order of search. */
  private val Declarers: ClassValue[Map[String, Class[?]]] = new ClassValue[Map[String, Class[?]]]:
    def computeValue(owner: Class[?]): Map[String, Class[?]] =
      val declared =
        owner.getDeclaredMethods.map(m => m.getName + Type.getMethodDescriptor(m)) ++
          owner.getDeclaredFields.map(f => f.getName + Type.getDescriptor(f.getType)) ++
          owner.getDeclaredConstructors.map("<init>" + Type.getConstructorDescriptor(_))
      val parents = if owner == classOf[Object] then Nil else owner.getInterfaces.toSeq :+ superclassOf(owner)
      parents.flatMap(Declarers.get).toMap ++ declared.map(_ -> owner)

  private def superclassOf(owner: Class[?]): Class[?] = Option(owner.getSuperclass).getOrElse(classOf[Object])
