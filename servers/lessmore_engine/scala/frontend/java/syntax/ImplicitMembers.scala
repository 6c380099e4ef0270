package lessmore.frontend.java.syntax

import com.github.javaparser.ast.`type`.ClassOrInterfaceType
import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.stmt.{ExplicitConstructorInvocationStmt, ForEachStmt}
import com.github.javaparser.ast.{CompilationUnit, Node, NodeList}

import scala.jdk.OptionConverters.*

/** Writes out what Java leaves implicit, so that later steps meet only plain fields, methods and constructors. */
private object ImplicitMembers:
  def addTo(unit: CompilationUnit, usesLombok: Boolean): Unit =
    unit.subtree().foreach:
      case record: RecordDeclaration           => expandComponents(record)
      case enumeration: EnumDeclaration        => expandConstants(enumeration)
      case member: AnnotationMemberDeclaration => expandElement(member)
      case reference: MethodReferenceExpr      => readQualifierAsName(reference)
      case loop: ForEachStmt                   => hideNameFromJoern(loop)
      case _                                   =>
    if usesLombok then Lombok.expand(unit)
    for owner <- classNodes(unit) do
      addConstructors(owner)
      if Modifiers.isStatic(owner) then Modifiers.add(owner, "STATIC") // Joern goes by the keyword

  private def expandComponents(record: RecordDeclaration): Unit =
    val components = record.getParameters.all
    val parameters = components.map(part => s"${part.getType}${if part.isVarArgs then "..." else ""} ${part.getName}")
    def types(list: Seq[Parameter]) = list.map(_.getType.asString)
    val compact = record.body.all.collectFirst { case found: CompactConstructorDeclaration => found }
    if !record.constructors.exists(written => types(written.getParameters.all) == types(components)) then
      val header    = s"${Modifiers.access(compact.getOrElse(record))} ${record.getName}(${parameters.mkString(", ")})"
      val generated = record.generate(s"$header {}", record).asConstructorDeclaration
      val canonical = compact.fold(generated)(replaceCompact(_, generated))
      for part <- components do
        canonical.getBody.addStatement(Parser.statement(s"this.${part.getName} = ${part.getName};").generatedBy(part))
    for (part, index) <- components.zipWithIndex do
      val typ = s"${part.getType}${if part.isVarArgs then "[]" else ""}"
      if !record.methods.exists(method => method.getName == part.getName && method.getParameters.isEmpty) then
        record.generate(s"public $typ ${part.getName}() { return this.${part.getName}; }", part)
      record.body.add(index, field(s"private final $typ", part, part.getAnnotations))
    record.setParameters(NodeList())

  private def replaceCompact(compact: CompactConstructorDeclaration, like: ConstructorDeclaration) =
    val full = ConstructorDeclaration(compact.getModifiers, compact.getNameAsString).placedAt(compact)
    full.setName(compact.getName).setAnnotations(compact.getAnnotations).setBody(compact.getBody)
    full.setParameters(like.getParameters)
    val members = compact.parent.asInstanceOf[RecordDeclaration].getMembers
    members.removeIf(member => (member eq compact) || (member eq like))
    members.add(full)
    full

  private def expandConstants(enumeration: EnumDeclaration): Unit =
    for (constant, index) <- enumeration.getEntries.all.zipWithIndex do
      val typ      = ClassOrInterfaceType(null, enumeration.getNameAsString).generatedBy(constant)
      val creation = ObjectCreationExpr(null, typ, NodeList())
      if constant.getArguments.isEmpty && constant.getClassBody.isEmpty then creation.generatedBy(constant)
      else creation.setRange(constant.getRange.get.withBegin(constant.getName.getBegin.get))
      creation.setArguments(constant.getArguments)
      if constant.getClassBody.isNonEmpty then creation.setAnonymousClassBody(constant.getClassBody)
      val declaration = field(s"public static final ${enumeration.getName}", constant, constant.getAnnotations)
      declaration.getVariable(0).setInitializer(creation)
      enumeration.body.add(index, declaration)
    enumeration.setEntries(NodeList())

  /** A field that stands for something in the source, and so does not count as generated. */
  private def field(modifiersAndType: String, origin: Node, annotations: NodeList[AnnotationExpr]): FieldDeclaration =
    val template = Parser.member(s"$modifiersAndType name;").generatedBy(origin).asFieldDeclaration
    val name     = origin.anchor.asInstanceOf[SimpleName]
    val variable = VariableDeclarator(template.getVariable(0).getType, name.clone.placedAt(name))
    variable.setRange(origin.getRange.get.withBegin(name.getBegin.get))
    FieldDeclaration(template.getModifiers, annotations, NodeList(variable)).placedAt(origin)

  private def expandElement(element: AnnotationMemberDeclaration): Unit =
    val method = MethodDeclaration(element.getModifiers, element.getType, element.getNameAsString).placedAt(element)
    element.replace(method.setName(element.getName).setAnnotations(element.getAnnotations).removeBody())

  /** JavaParser takes the `a.b` of `a.b::m` for a type, but it may as well be a variable. */
  private def readQualifierAsName(reference: MethodReferenceExpr): Unit =
    def name(typ: ClassOrInterfaceType): Expression =
      val outer = typ.getScope.toScala.map(name)
      outer.fold(NameExpr(typ.getName))(FieldAccessExpr(_, null, typ.getName)).placedAt(typ)
    reference.getScope.toTypeExpr.toScala.flatMap(_.getType.toClassOrInterfaceType.toScala).foreach: typ =>
      if typ.getTypeArguments.isEmpty then reference.setScope(name(typ))

  /** Joern reads any bare name of an array as a local variable, even if it is a field. */
  private def hideNameFromJoern(loop: ForEachStmt): Unit =
    for name <- loop.getIterable.toNameExpr.toScala do
      val enclosed = EnclosedExpr().placedAt(name)
      loop.setIterable(enclosed)
      enclosed.setInner(name)

  private def addConstructors(owner: ClassNode): Unit =
    owner match
      case creation: ObjectCreationExpr =>
        val names = creation.getArguments.all.indices.map(index => s"$$argument$index")
        val text  = s"Anonymous(${names.map("Object " + _).mkString(", ")}) { super(${names.mkString(", ")}); }"
        creation.generate(text, creation)
      case declaration: TypeDeclaration[?] =>
        val modifiers = Modifiers.of(declaration)
        if !modifiers("INTERFACE") && !modifiers("ANNOTATION") && declaration.constructors.isEmpty then
          val access = if modifiers("ENUM") then "" else Modifiers.access(declaration)
          declaration.generate(s"$access ${declaration.getName}() {}", declaration)
    for constructor <- owner.constructors do
      val statements = constructor.getBody.getStatements
      if !statements.all.exists(_.isExplicitConstructorInvocationStmt) then
        statements.add(0, ExplicitConstructorInvocationStmt(false, null, NodeList()).generatedBy(constructor))
