package lessmore.dataflow

import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.graph.Program
import lessmore.dataflow.lowering.lower
import lessmore.testing.analyzeJava

class NestedFinallySuite extends munit.FunSuite:
  /** How often a call inside `depth` nested `finally` blocks is lowered. */
  private def countCopies(depth: Int): Int =
    val statements = "try { work(); } finally { " * depth + "use(input);" + "}" * depth
    val semantics  = analyzeJava(s"class Test { void run(String input) { $statements } }")
    Program(semantics, lower).vertices(semantics.cpg.call.nameExact("use").argument(1).head).size

  test("the number of copies of a finally block does not grow with its depth"):
    assertEquals(countCopies(1), 2)
    assertEquals(countCopies(16), countCopies(8))
