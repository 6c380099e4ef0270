package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.isGenerated

import scala.reflect.ClassTag

/** Something that a reader sees in the source. It wraps one node, and hides how the graph encodes it. */
abstract class Element private[query] (private[query] val index: SourceIndex, val kind: String):
  def node: AstNode
  def name: String
  def code: String = oneLine(node.code)
  def line: Int    = node.lineNumber.getOrElse(parent.fold(0)(_.line))
  def lines: Int   = node.ast.lineNumber.maxOption.fold(1)(_ - line + 1)

  /** Full names: one, except for the alternatives of a catch clause. */
  def types: Seq[String]     = Nil
  def modifiers: Seq[String] = Nil
  def arity: Int             = operands.size
  def fullName: String       = spelling.qualified.headOption.getOrElse(name)

  /** False for what the frontend made up. */
  private[query] def isWritten: Boolean = !isGenerated(node) && methods.forall(_.hasWrittenBody)

  private[query] def spelling: Name = Name(Seq(name), Seq(name))

  /** The values that `value` speaks of, each with the position or attribute that picks it. */
  private[query] def operands: Seq[(String, AstNode)] = Nil
  private[query] def positions: Seq[String]           = operands.map(_._1)
  private[query] lazy val constants: Seq[String]      = Expressions.constants(index, node)
  private[query] def annotations: Seq[Element]        = node.astChildren.collectAll[Annotation].map(index.at).toSeq

  private[query] def operandsAt(selected: Seq[String]): Seq[AstNode] =
    operands.collect { case (position, operand) if selected.isEmpty || selected.contains(position) => operand }

  private[query] def operandElements(selected: Seq[String]): Seq[Element] = operandsAt(selected).map(index.written)

  private[query] lazy val parent: Option[Element] = index.around(node)

  /** What this lies within, from the inside out. */
  private[query] def enclosing: List[Element] =
    def outwards(inner: Element): List[Element] = inner.parent match
      case None => Nil
      // The body of a catch or finally clause is not protected by its try.
      case Some(outer) if inner != this && inner.isHandler => outwards(outer)
      case Some(outer)                                     => outer :: outwards(outer)
    index.conditionAt(node).filter(_ != this).toList ::: outwards(this).flatMap: outer =>
      outer :: index.conditionAt(outer.node).toList

  private[query] def isHandler: Boolean = false

  /** The methods that this is or lies within, from the inside out. */
  private[query] lazy val methods: List[Routine] = as[Routine] ::: parent.fold(Nil)(_.methods)

  private[query] lazy val namedClass: Option[TypeElement] =
    as[TypeElement].find(_.isNamed).orElse(parent.flatMap(_.namedClass))

  /** What the `class` filter sees. */
  private[query] def scopeClasses: Seq[TypeElement] = namedClass.toSeq

  private[query] lazy val file: SourceFile = node match
    case method: Method => index.file(method.filename)
    case decl: TypeDecl => index.file(decl.filename)
    case _              => parent.fold(index.file(node.file.name.headOption.getOrElse("")))(_.file)

  private[query] lazy val position: Long =
    file.rank.toLong << 42 | (line.toLong & 0x3fffff) << 20 | node.columnNumber.getOrElse(0) & 0xfffff

  private[query] def as[E <: Element: ClassTag]: List[E] = this match
    case selected: E => List(selected)
    case _           => Nil

  override def toString: String = s"$kind $name (${file.name}:$line)"

object Element:
  /** Source order. Copies of one piece of source, such as a field initialiser in each constructor, are equivalent. */
  private[query] val inSourceOrder: Ordering[Element] = (left, right) =>
    val byPlace = left.position.compareTo(right.position)
    if byPlace != 0 then byPlace else Ordering[(String, String, String)].compare(tieBreak(left), tieBreak(right))

  private def tieBreak(element: Element) = (element.kind, element.code, element.name)

private[query] final case class SourceFile(name: String, rank: Int, packageName: String):
  val packagePrefix: String = s"$packageName."

private[query] def oneLine(code: String): String =
  if code.contains('\n') then code.linesIterator.map(_.strip).mkString(" ").replace(" .", ".") else code

private[query] def flags(words: (String, Boolean)*): Seq[String] = words.collect { case (word, true) => word }
