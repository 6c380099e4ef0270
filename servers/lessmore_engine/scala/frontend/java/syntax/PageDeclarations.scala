package lessmore.frontend.java.syntax

import com.github.javaparser.ast.CompilationUnit
import com.github.javaparser.ast.body.ClassOrInterfaceDeclaration
import com.github.javaparser.ast.stmt.LocalClassDeclarationStmt

/** A JSP page declares members in the middle of its body. Its translation keeps them on their lines, in local classes. */
object PageDeclarations:
  private val HolderName = "$PageDeclarations"

  /** Moves the members of those local classes to the page's class. */
  def hoistMembers(unit: CompilationUnit): Unit =
    for
      case page: ClassOrInterfaceDeclaration <- unit.getTypes.all
      statement <- page.subtree().collect { case local: LocalClassDeclarationStmt => local }
      if statement.getClassDeclaration.getNameAsString == HolderName
    do
      statement.getClassDeclaration.getMembers.all.foreach(page.getMembers.add)
      statement.remove()
