package lessmore.frontend.java.syntax

import com.github.javaparser.ast.`type`.{Type, TypeParameter}
import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.nodeTypes.{
  NodeWithModifiers,
  NodeWithSimpleName,
  NodeWithTypeArguments,
  NodeWithTypeParameters
}
import com.github.javaparser.ast.{DataKey, Modifier, Node, NodeList}

import scala.collection.mutable
import scala.jdk.CollectionConverters.*

/** A node with a class body: a type declaration, or the `new` of an anonymous class. */
type ClassNode = TypeDeclaration[?] | ObjectCreationExpr

private object GeneratedKey extends DataKey[Boolean]

/** JavaParser compares nodes by their content, so two alike would share an entry in an ordinary map. */
def nodeMap[V]: mutable.Map[Node, V] = java.util.IdentityHashMap[Node, V]().asScala

extension [N <: Node](list: NodeList[N])
  def all: Seq[N] = Vector.tabulate(list.size)(list.get)

  def positionOf(node: Node): Int = list.all.indexWhere(_ eq node)

extension (node: Node)
  def parent: Node = node.getParentNode.orElse(null)

  def ancestors: Iterator[Node] = Iterator.iterate(node.parent)(_.parent).takeWhile(_ != null)

  def writtenTypeParameters: Seq[TypeParameter] = node match
    case generic: NodeWithTypeParameters[?] => generic.getTypeParameters.all
    case _                                  => Nil

  def writtenTypeArguments: Seq[Type] = node match
    case generic: NodeWithTypeArguments[?] => generic.getTypeArguments.map(_.all).orElse(Nil)
    case _                                 => Nil

  /** Each ancestor, from the inside out, with the child through which it is reached. */
  def pathOutwards: Iterator[(Node, Node)] = node.ancestors.zip(Iterator(node) ++ node.ancestors)

  /** This node and those beneath it, leaving out what lies beneath a node that is not to be entered. */
  def subtree(enter: Node => Boolean = _ => true): Seq[Node] =
    val found = Vector.newBuilder[Node]
    def visit(next: Node): Unit =
      found += next
      if (next eq node) || enter(next) then next.getChildNodes.forEach(visit)
    visit(node)
    found.result()

  /** The node that a reader would point at: its name, if it has one. */
  def anchor: Node = node match
    case named: NodeWithSimpleName[?] => named.getName
    case _                            => node

  /** The name of a declaration, or nothing. */
  def identifier: String = node match
    case named: NodeWithSimpleName[?] => named.getNameAsString
    case _                            => ""

  def isGenerated: Boolean = node.containsData(GeneratedKey)

  def keywords: Set[Modifier.Keyword] = node match
    case modified: NodeWithModifiers[?] => modified.getModifiers.asScala.map(_.getKeyword).toSet
    case _                              => Set.empty

extension [N <: Node](node: N)
  def placedAt(origin: Node): N =
    node.setRange(origin.getRange.orElse(null))
    node

  /** Marks a new piece of tree as having no source text, and puts it on the line of what gave rise to it. */
  def generatedBy(origin: Node): N =
    node.subtree().foreach(_.placedAt(origin.anchor).setData(GeneratedKey, true))
    node

def classNodes(root: Node): Seq[ClassNode] = root.subtree().collect:
  case declaration: TypeDeclaration[?]                                          => declaration
  case creation: ObjectCreationExpr if creation.getAnonymousClassBody.isPresent => creation

extension (owner: ClassNode)
  def body: NodeList[BodyDeclaration[?]] = owner match
    case declaration: TypeDeclaration[?] => declaration.getMembers
    case creation: ObjectCreationExpr    => creation.getAnonymousClassBody.get

  def constructors: Seq[ConstructorDeclaration] = owner.body.all.collect { case found: ConstructorDeclaration => found }

  def methods: Seq[MethodDeclaration] = owner.body.all.collect { case found: MethodDeclaration => found }

  def fields: Seq[VariableDeclarator] =
    owner.body.all.collect { case found: FieldDeclaration => found.getVariables.all }.flatten

  def instanceFields: Seq[VariableDeclarator] = owner.fields.filterNot(Modifiers.isStatic)

  /** Adds a member that the compiler or Lombok would write, given as Java text. */
  def generate(text: String, origin: Node): BodyDeclaration[?] =
    val member = Parser.member(text).generatedBy(origin)
    owner.body.add(member)
    member
