package lessmore.frontend.java.syntax

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.{TypeDeclaration, VariableDeclarator}
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.nodeTypes.NodeWithAnnotations

import scala.jdk.OptionConverters.*

// What Lombok reads from a declaration and from the attributes of its annotations.

extension (node: Node)
  /** The first of the named Lombok annotations that this declaration has. */
  private def lombok(names: String*): Option[AnnotationExpr] =
    val annotations = node match
      case annotated: NodeWithAnnotations[?] => annotated.getAnnotations.all
      case _                                 => Nil
    names.iterator.flatMap(name => annotations.find(isLomboks(_, name))).nextOption()

  /** The type parameters as they are declared, in their brackets. */
  private def generics: String = bracketed(node.writtenTypeParameters.map(_.toString))

private def bracketed(types: Seq[String]): String = if types.isEmpty then "" else types.mkString("<", ", ", ">")

private def isLomboks(annotation: AnnotationExpr, name: String): Boolean =
  val written = annotation.getNameAsString
  def imports = annotation.findCompilationUnit.get.getImports.all
  def single  = imports.find(_.getName.getIdentifier == name.takeWhile(_ != '.'))
  def source  = single.fold(imports.filter(imported => imported.isAsterisk || imported.isModule))(Seq(_))
  if written == name then source.exists(_.getNameAsString.split('.').head == "lombok")
  else written.startsWith("lombok.") && written.endsWith(s".$name")

extension (owner: TypeDeclaration[?])
  private def ownType: String = owner.getNameAsString + bracketed(owner.writtenTypeParameters.map(_.getNameAsString))

  private def declares(method: String, arity: Int): Boolean =
    owner.methods.exists(found => found.getNameAsString.equalsIgnoreCase(method) && found.getParameters.size == arity)

  private def settableFields: Seq[VariableDeclarator] = owner.instanceFields.filter: field =>
    field.getInitializer.isEmpty || !Modifiers.of(field)("FINAL") || field.parent.lombok("Builder.Default").nonEmpty

extension (annotation: AnnotationExpr)
  private def texts(attribute: String): Seq[String] =
    val value = annotation match
      case single: SingleMemberAnnotationExpr => Option.when(attribute == "value")(single.getMemberValue)
      case normal: NormalAnnotationExpr       => normal.getPairs.all.find(_.identifier == attribute).map(_.getValue)
      case _                                  => None
    value.toSeq.flatMap(one => one.toArrayInitializerExpr.toScala.fold(Seq(one))(_.getValues.all)).map:
      case text: StringLiteralExpr => text.asString
      case other                   => other.toString.split('.').last

  private def text(attribute: String): Option[String] = annotation.texts(attribute).find(_.nonEmpty)

  private def flag(attribute: String): Boolean = annotation.text(attribute).contains("true")

  /** The keyword that an `AccessLevel` stands for, unless it says to generate nothing. */
  private def access(attribute: String, default: String = "PUBLIC"): Option[String] =
    Some(annotation.text(attribute).getOrElse(default)).filter(_ != "NONE").map:
      case "PACKAGE" | "MODULE" => ""
      case level                => level.toLowerCase
