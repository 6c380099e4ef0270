package lessmore.frontend.java.syntax

import com.github.javaparser.ast.body.ClassOrInterfaceDeclaration
import com.github.javaparser.ast.{CompilationUnit, Node}

/** The class that a compact source file declares implicitly, around its top-level methods and fields. */
object CompactClasses:
  def isCompact(node: Node): Boolean = node match
    case declaration: ClassOrInterfaceDeclaration => declaration.isCompact
    case _                                        => false

  /** JavaParser gives the class's name and modifier no position. */
  def addPositions(unit: CompilationUnit): Unit = for declaration <- unit.getTypes.all if isCompact(declaration) do
    declaration.getName.placedAt(declaration)
    declaration.getModifiers.all.foreach(_.generatedBy(declaration))

  /** Names the class after the file `path`, as javac does. That need not be an identifier, so nothing may parse it. */
  def rename(unit: CompilationUnit, path: String): Unit =
    val name = path.split('/').last.stripSuffix(".java").replace('.', '_')
    for declaration <- unit.getTypes.all if isCompact(declaration) && name.nonEmpty do
      (declaration.getName +: declaration.constructors.map(_.getName)).foreach(_.setIdentifier(name))
