package lessmore.frontend.java.syntax

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.`type`.Type
import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.AnnotationExpr

import scala.jdk.OptionConverters.*

/** The classes and methods behind `@Builder` and `@SuperBuilder`. */
private object LombokBuilders:
  private final case class Property(typ: Type, name: String, singular: Option[AnnotationExpr])

  def addTo(owner: TypeDeclaration[?]): Unit =
    lazy val fields = owner.settableFields.map: field =>
      Property(field.getType, field.getNameAsString, field.parent.lombok("Singular"))
    for asked    <- owner.lombok("Builder") do addBuilder(owner, owner, asked, fields)
    for asked    <- owner.lombok("SuperBuilder") do addSuperBuilder(owner, asked, fields)
    for callable <- owner.constructors ++ owner.methods.filter(_.isStatic); asked <- callable.lombok("Builder") do
      val parameters = callable.getParameters.all.map: parameter =>
        Property(parameter.getType, parameter.getNameAsString, parameter.lombok("Singular"))
      addBuilder(owner, callable, asked, parameters)

  private def addBuilder(owner: TypeDeclaration[?], origin: Node, asked: AnnotationExpr, properties: Seq[Property]) =
    val (generic, product, maker) = origin match
      case method: MethodDeclaration => (method, method.getType.toString, s"${owner.getName}.${method.getName}")
      case _                         => (owner, owner.ownType, s"new ${owner.ownType}")
    val usual   = product.takeWhile(_ != '<').split('.').last.capitalize + "Builder"
    val name    = asked.text("builderClassName").getOrElse(usual)
    val builder = nestedClass(owner, name, s"public static class $name${generic.generics} {}", origin)
    val build   = asked.text("buildMethodName").getOrElse("build")
    val making  = s"$maker(${properties.map("this." + _.name).mkString(", ")})"
    addSetters(builder, builder.ownType, asked, properties, origin)
    if !builder.declares(build, 0) then
      builder.generate(s"public $product $build() { ${if product == "void" then "" else "return"} $making; }", origin)
    addEntryPoints(owner, builder, asked, properties, origin)

  private def addSuperBuilder(owner: TypeDeclaration[?], asked: AnnotationExpr, properties: Seq[Property]): Unit =
    val parent    = owner.toClassOrInterfaceDeclaration.toScala.flatMap(_.getExtendedTypes.all.headOption)
    val name      = s"${owner.getName}Builder"
    val variables = owner.writtenTypeParameters.map(_.getNameAsString)
    val extension = parent.fold(""): typ =>
      val arguments = typ.writtenTypeArguments.map(_.toString)
      s"extends ${typ.getNameWithScope}.${typ.getName}Builder${bracketed(arguments :+ "$Built" :+ "$Self")}"
    val added  = Seq(s"$$Built extends ${owner.ownType}", s"$$Self extends $name")
    val header = s"public abstract static class $name${bracketed(owner.writtenTypeParameters.map(_.toString) ++ added)}"
    val builder = nestedClass(owner, name, s"$header $extension { public abstract $$Built build(); }", owner)
    addSetters(builder, "$Self", asked, properties, owner)
    val copies = properties.map(property => s"this.${property.name} = builder.${property.name};").mkString(" ")
    val start  = if parent.isEmpty then "" else "super(builder);"
    owner.generate(s"protected ${owner.getName}($name builder) { $start $copies }", owner)
    if !Modifiers.of(owner)("ABSTRACT") then
      val base  = name + bracketed(variables :+ owner.ownType :+ s"${name}Impl${bracketed(variables)}")
      val build = s"public ${owner.ownType} build() { return new ${owner.ownType}(this); }"
      val text  = s"private static final class ${name}Impl${owner.generics} extends $base { $build }"
      addEntryPoints(owner, nestedClass(owner, s"${name}Impl", text, owner), asked, properties, owner)

  /** Lombok completes a builder class that is already there. */
  private def nestedClass(owner: TypeDeclaration[?], name: String, text: String, origin: Node): TypeDeclaration[?] =
    val existing = owner.body.all.find(member => member.isTypeDeclaration && member.identifier == name)
    existing.getOrElse(owner.generate(text, origin)).asTypeDeclaration

  private def addSetters(
      builder: TypeDeclaration[?],
      self: String,
      asked: AnnotationExpr,
      properties: Seq[Property],
      origin: Node
  ): Unit =
    def add(stem: String, types: Seq[String], body: Seq[String] => String): Unit =
      val names      = types.indices.map(index => s"value$index")
      val parameters = types.zip(names).map(_ + " " + _).mkString(", ")
      if !builder.declares(setter(asked, stem), types.size) then
        builder.generate(s"public $self ${setter(asked, stem)}($parameters) { ${body(names)}; return this; }", origin)
    for Property(typ, name, singular) <- properties do
      val elements        = typ.writtenTypeArguments
      val (insert, empty) = if elements.size == 2 then ("put", "HashMap") else ("add", "ArrayList")
      if !builder.fields.exists(_.identifier == name) then
        builder.generate(s"private $typ $name${singular.fold("")(_ => s" = new java.util.$empty<>()")};", origin)
      singular match
        case None => add(name, Seq(typ.toString), values => s"this.$name = ${values.head}")
        case Some(annotation) =>
          val one = annotation.text("value").getOrElse(singularOf(name))
          add(one, elements.map(_ => "Object"), values => s"this.$name.$insert(${values.mkString(", ")})")
          add(name, Seq("Object"), values => s"this.$name.${insert}All(${values.head})")

  private def addEntryPoints(
      owner: TypeDeclaration[?],
      builder: TypeDeclaration[?],
      asked: AnnotationExpr,
      properties: Seq[Property],
      origin: Node
  ): Unit =
    val (typ, start) = (builder.ownType, asked.text("builderMethodName").getOrElse("builder"))
    if !owner.declares(start, 0) then
      owner.generate(s"public static ${builder.generics} $typ $start() { return new $typ(); }", origin)
    if asked.flag("toBuilder") && !owner.declares("toBuilder", 0) then
      val copies = properties.map(property => s".${setter(asked, property.name)}(this.${property.name})").mkString
      owner.generate(s"public $typ toBuilder() { return new $typ()$copies; }", origin)

  private def setter(asked: AnnotationExpr, stem: String): String =
    asked.text("setterPrefix").fold(stem)(_ + stem.capitalize)

  private def singularOf(plural: String): String =
    plural.replaceAll("ies$", "y").replaceAll("(?<=ss|x|ch|sh|status|alias)es$|s$", "")
