// The members that are opened up here are private to this package of Joern's.
package io.joern.javasrc2cpg.astcreation.declarations

import com.github.javaparser.ast.`type`.Type
import com.github.javaparser.ast.expr.{AnnotationExpr, Expression}
import com.github.javaparser.ast.{CompilationUnit, Node}
import com.github.javaparser.resolution.UnsolvedSymbolException
import com.github.javaparser.symbolsolver.JavaSymbolSolver
import io.joern.javasrc2cpg.astcreation.AstCreator
import io.joern.javasrc2cpg.scope.Scope
import io.joern.javasrc2cpg.typesolvers.TypeInfoCalculator
import io.joern.x2cpg.datastructures.Global
import io.joern.x2cpg.{Ast, ValidationMode}

import scala.collection.concurrent.TrieMap

/** Joern's translation of one Java file, with the names of types and the annotations left to a subclass. */
abstract class OpenAstCreator(path: String, tree: CompilationUnit)
    extends AstCreator(path, tree, None, Global(), NoSolver, false, TrieMap.empty)(ValidationMode.Disabled, true):
  NoSolver.inject(tree)

  protected def typeName(typ: Type): String

  protected def annotation(written: AnnotationExpr): Ast

  protected def scopes: Scope = scope

  override private[astcreation] val typeInfoCalc = new TypeInfoCalculator(Global(), NoSolver, false):
    override def fullName(typ: Type): Option[String] = Some(typeName(typ))

  override private[declarations] def astForAnnotationExpr(written: AnnotationExpr): Ast = annotation(written)

/** Fails at once, so that Joern falls back on the methods above. */
private object NoSolver extends JavaSymbolSolver(null):
  private val unsolved = UnsolvedSymbolException("not attempted")

  override def resolveDeclaration[T](node: Node, result: Class[T]): T = throw unsolved
  override def toResolvedType[T](typ: Type, result: Class[T]): T      = throw unsolved
  override def calculateType(expression: Expression): Nothing         = throw unsolved
