package lessmore.query

import io.shiftleft.codepropertygraph.generated.nodes.*
import io.shiftleft.semanticcpg.language.*
import lessmore.semantics.Syntax.isGenerated

private[query] def isAnonymous(decl: TypeDecl): Boolean = decl.modifier.modifierTypeExact("ANONYMOUS").hasNext

private[query] def isTemporary(name: String): Boolean =
  (name.startsWith("$") || name.startsWith("<")) && Temporary.matches(name)

private val Temporary = """\$[a-zA-Z]+\d+|<.*>.*""".r

private[query] def isEmptyBlock(block: AstNode): Boolean = block.astChildren.forall:
  case _: Local | _: TypeDecl => true
  case statement              => isGenerated(statement)
