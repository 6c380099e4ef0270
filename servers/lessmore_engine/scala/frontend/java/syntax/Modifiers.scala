package lessmore.frontend.java.syntax

import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.ObjectCreationExpr
import com.github.javaparser.ast.nodeTypes.NodeWithModifiers
import com.github.javaparser.ast.stmt.Statement
import com.github.javaparser.ast.{Modifier, Node}

/** The modifiers of a declaration, both written and implied, under the names that the graph gives them. */
object Modifiers:
  private val Access = Set("PUBLIC", "PROTECTED", "PRIVATE")

  def of(declaration: Node): Set[String] =
    val holder      = if declaration.isInstanceOf[VariableDeclarator] then declaration.parent else declaration
    val written     = holder.keywords.map(_.name)
    val inInterface = kind(holder.parent).exists(Set("INTERFACE", "ANNOTATION"))
    val implied = holder match
      case _: ObjectCreationExpr              => Set("ANONYMOUS")
      case _: FieldDeclaration if inInterface => Set("STATIC", "FINAL")
      case method: MethodDeclaration          => when(inInterface && method.getBody.isEmpty, "ABSTRACT")
      case _: ConstructorDeclaration          => when(kind(holder.parent).contains("ENUM"), "PRIVATE")
      case nested: TypeDeclaration[?] =>
        val isNested = !nested.isTopLevelType
        kind(nested).toSet ++
          when(kind(nested).exists(Set("INTERFACE", "ANNOTATION")), "ABSTRACT") ++
          when(nested.isRecordDeclaration, "FINAL") ++
          when(isNested && (inInterface || kind(nested).nonEmpty), "STATIC") ++
          when(nested.parent.isInstanceOf[Statement], "LOCAL")
      case _ => Set.empty
    written ++ implied ++ when(inInterface && !written.exists(Access), "PUBLIC")

  def isStatic(declaration: Node): Boolean = of(declaration)("STATIC")

  /** The keyword for a declaration's access, or nothing for package access. */
  def access(declaration: Node): String = of(declaration).intersect(Access).mkString.toLowerCase

  def add(declaration: Node, modifier: String): Unit = declaration match
    case modified: NodeWithModifiers[?] if !declaration.keywords.exists(_.name == modifier) =>
      modified.getModifiers.add(Modifier(Modifier.Keyword.valueOf(modifier)).generatedBy(declaration))
    case _ =>

  private def kind(node: Node): Option[String] = Option(node).collect:
    case declaration: ClassOrInterfaceDeclaration if declaration.isInterface => "INTERFACE"
    case _: AnnotationDeclaration                                            => "ANNOTATION"
    case _: EnumDeclaration                                                  => "ENUM"
    case _: RecordDeclaration                                                => "RECORD"

  private def when(condition: Boolean, modifier: String): Set[String] = if condition then Set(modifier) else Set.empty
