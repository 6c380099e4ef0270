package lessmore.frontend.java.types

import com.github.javaparser.ast.`type`.*
import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.ObjectCreationExpr
import com.github.javaparser.ast.stmt.Statement
import com.github.javaparser.ast.{CompilationUnit, ImportDeclaration, Node}
import lessmore.frontend.java.syntax.*

import scala.collection.concurrent.TrieMap
import scala.collection.mutable
import scala.jdk.OptionConverters.*

/** The classes that the source declares, and what the name of a type means at any place in it. */
final class Project(files: Seq[SourceFile]):
  private val byNode   = nodeMap[SourceClass]
  private val byHolder = nodeMap[Map[String, SourceClass]]
  private val modules  = Modules(files.flatMap(_.tree.getModule.toScala))
  private val imports  = nodeMap[Imports].addAll(files.map(file => file.tree -> Imports(file)))

  val classes: Seq[SourceClass] = files.flatMap(declareClasses)

  // No name refers to the class of a compact source file.
  private val topLevel =
    classes.filter(own => own.outer.isEmpty && !CompactClasses.isCompact(own.node)).groupBy(_.fullName)
  classes.foreach(_.parents)

  def classAt(node: Node): SourceClass = byNode(node)

  def declaredIn(holder: Node, name: String): Option[SourceClass] = byHolder.get(holder).flatMap(_.get(name))

  /** The class whose body is entered on the way from a node to its child. */
  def bodyOf(node: Node, child: Node): Option[SourceClass] =
    if child.isInstanceOf[BodyDeclaration[?]] then byNode.get(node) else None

  def enclosingClass(node: Node): Option[SourceClass] = node.pathOutwards.flatMap(bodyOf).nextOption()

  /** From the inside out. */
  def classesAround(node: Node): List[SourceClass] = enclosingClass(node).fold(Nil)(_.nesting)

  def importsAt(node: Node): Imports = imports(node.findRootNode)

  def variable(parameter: TypeParameter): Variable =
    Variable(parameter.getNameAsString, parameter.getTypeBound.all.map(resolve))

  def resolve(parameter: Parameter): Ty =
    if parameter.isVarArgs then ArrayOf(resolve(parameter.getType)) else resolve(parameter.getType)

  def resolve(typ: Type): Ty = typ match
    case _: PrimitiveType | _: VoidType => Primitive(typ.asString)
    case array: ArrayType               => ArrayOf(resolve(array.getComponentType))
    case wildcard: WildcardType =>
      wildcard.getExtendedType.or(() => wildcard.getSuperType).toScala.fold[Ty](Jdk.Object)(resolve)
    case both: IntersectionType => resolve(both.getElements.get(0))
    case either: UnionType =>
      val shared = either.getElements.all.map(resolve).reduce(_.common(_))
      if shared == Jdk.Object then Jdk.named("java.lang.Throwable") else shared
    case named: ClassOrInterfaceType if PrimitiveTypeTests.Keywords(named.getNameAsString) =>
      Primitive(named.getNameAsString)
    case named: ClassOrInterfaceType =>
      typeNamed(named.getNameWithScope, named) match
        case ClassType(info, _) => ClassType(info, named.writtenTypeArguments.map(resolve))
        case other              => other
    case _ => Unknown

  /** The type that a simple or dotted name stands for. One that nothing declares is taken to be a library's. */
  def typeNamed(name: String, at: Node): Ty =
    val parts = name.split('.').toSeq
    visibleType(parts.head, at) match
      case Some(ClassType(info, _)) => ClassType(parts.tail.foldLeft(info)(nestedClass))
      case Some(variable)           => variable
      case None                     => ClassType(importsAt(at).qualified(name))

  def visibleType(name: String, at: Node): Option[Ty] =
    val found = at.pathOutwards.flatMap:
      case (unit: CompilationUnit, _) => imports(unit).find(name).map(ClassType(_))
      case (node, child) =>
        val variables = node.writtenTypeParameters
        def declared =
          if byNode.contains(node) then bodyOf(node, child).flatMap(_.memberClass(name)) else declaredIn(node, name)
        variables.find(_.getNameAsString == name).map(variable).orElse(declared.map(ClassType(_)))
    found.nextOption()

  def nestedClass(outer: ClassInfo, name: String): ClassInfo =
    outer.memberClass(name).getOrElse(LibraryClass(s"${outer.fullName}.$name"))

  private def declareClasses(file: SourceFile): Seq[SourceClass] =
    val taken = mutable.Set.empty[String]
    for node <- classNodes(file.tree) yield
      val outer = enclosingClass(node)
      val (name, fullName) = (node, outer) match
        case (declaration: TypeDeclaration[?], Some(owner)) if node.parent eq owner.node =>
          (s"${owner.name}$$${declaration.getName}", s"${owner.fullName}$$${declaration.getName}")
        case (_, Some(owner)) =>
          val prefix = s"${owner.fullName}.${enclosingMemberName(node)}."
          val name   = localNames(node).find(name => taken.add(prefix + name)).get
          (name, prefix + name)
        case _ => (node.identifier, Seq(file.packageName, node.identifier).filter(_.nonEmpty).mkString("."))
      val declared = SourceClass(node, name, fullName, file, outer, this)
      byNode(node) = declared
      if node.isInstanceOf[TypeDeclaration[?]] then
        val holder = if node.parent.isInstanceOf[Statement] then node.parent.parent else node.parent
        byHolder(holder) = byHolder.getOrElse(holder, Map.empty).updated(node.identifier, declared)
      declared

  private def localNames(node: ClassNode): Iterator[String] = node match
    case creation: ObjectCreationExpr => Iterator.from(0).map(index => s"${creation.getType.getName}$$$index")
    case _ => Iterator(node.identifier) ++ Iterator.from(1).map(index => s"${node.identifier}$$$index")

  private def enclosingMemberName(node: Node): String = node.pathOutwards.collectFirst {
    case (method: MethodDeclaration, _)                       => method.getNameAsString
    case (_: FieldDeclaration, variable)                      => variable.identifier
    case (block: InitializerDeclaration, _) if block.isStatic => io.joern.x2cpg.Defines.StaticInitMethodName
  }.getOrElse(Constructor)

  /** The names that one file can see through its imports and its package. */
  final class Imports(file: SourceFile):
    private val (moduleImports, typeImports) = file.tree.getImports.all.partition(_.isModule)
    private val (wildcards, singles)         = typeImports.partition(_.isAsterisk)
    private val found                        = TrieMap.empty[String, Option[ClassInfo]]

    private val modulePackages =
      val implicitModule = Option.when(file.tree.getTypes.all.exists(CompactClasses.isCompact))("java.base")
      (moduleImports.map(_.getNameAsString) ++ implicitModule).flatMap(modules.getImportedPackages).distinct

    def find(name: String): Option[ClassInfo] = found.getOrElseUpdate(name, search(name))

    private def search(name: String): Option[ClassInfo] =
      def single = singles.filter(_.getName.getIdentifier == name).flatMap: declaration =>
        if !declaration.isStatic then Some(qualified(declaration.getNameAsString))
        else Some(qualified(declaration.getNameAsString)).filter(!_.isInstanceOf[LibraryClass] || looksLikeType(name))
      val prefixes = (file.packageName +: wildcards.map(_.getNameAsString) :+ "java.lang") ++ modulePackages
      single.headOption.orElse:
        prefixes.iterator.flatMap(prefix => declared(if prefix.isEmpty then name else s"$prefix.$name")).nextOption()

    /** A missing class from around this file's package is likelier generated or left out than a library's. */
    def mayBeOwn(missing: LibraryClass): Boolean =
      val domain = file.packageName.split('.').take(3).mkString("", ".", ".")
      missing.fullName.startsWith(domain) || missing.fullName.head.isUpper && (wildcards ++ moduleImports).forall(
        isOfJdk
      )

    private def isOfJdk(wildcard: ImportDeclaration) = wildcard.getNameAsString.startsWith("java.")

    def qualified(name: String): ClassInfo = declared(name).getOrElse(LibraryClass(name))

    /** A class of the project or the JDK. Of several modules that declare it, the nearest to this file wins. */
    def declared(name: String): Option[ClassInfo] =
      def sharedPath(other: SourceClass) = other.file.path.split('/').zip(file.path.split('/')).segmentLength(_ == _)
      def nested = Some(name.lastIndexOf('.')).filter(_ > 0).flatMap: dot =>
        declared(name.take(dot)).flatMap(_.memberClass(name.drop(dot + 1)))
      topLevel.get(name).map(_.maxBy(sharedPath)).orElse(Jdk.find(name)).orElse(nested)

    /** The classes from which a member of this name is imported by name, and those imported from with `*`. */
    def staticOwners(member: String): (Seq[ClassInfo], Seq[ClassInfo]) =
      val named = singles.filter(declaration => declaration.isStatic && declaration.getName.getIdentifier == member)
      val whole = wildcards.filter(_.isStatic).map(_.getNameAsString)
      (named.map(_.getName.getQualifier.get.asString).map(qualified), whole.map(qualified))

/** Without a library's declarations, only Java's naming conventions tell its types from its constants. */
def looksLikeType(name: String): Boolean = name.head.isUpper && name.exists(_.isLower)
