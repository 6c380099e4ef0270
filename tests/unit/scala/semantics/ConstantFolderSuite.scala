package lessmore.semantics

import io.shiftleft.codepropertygraph.generated.Languages
import io.shiftleft.semanticcpg.language.*
import lessmore.testing.importJava

class ConstantFolderSuite extends munit.FunSuite:
  private def fold(expression: String, members: String = "", joernName: String = Languages.JAVASRC): Option[Any] =
    val cpg = importJava(s"class Test { $members void run() { use($expression); } }", joernName)
    ProgramSemantics(cpg).constants.fold(cpg.call.nameExact("use").argument(1).head)

  test("final fields fold, and others do not"):
    val members = """static final String ROOT = "/" + 2 * 3; static String mutable = "a";"""
    assertEquals(fold("""ROOT + 'x'""", members), Some("/6x"))
    assertEquals(fold("mutable", members), None)

  test("fields that are defined in a cycle do not fold"):
    assertEquals(fold("A", "static final int A = Test.B + 1; static final int B = A + 1;"), None)

  test("a conditional folds to the selected operand"):
    assertEquals(fold("""0x10 > 1_0 ? "yes" : unknown()"""), Some("yes"))

  test("string methods without side effects fold"):
    assertEquals(fold(""" "abc".charAt(1) """), Some('b'))
    assertEquals(fold(""" "abc".charAt(3) """), None)

  test("the dialect decides which operators fold"):
    assertEquals(fold("1 + 2", joernName = Languages.PYTHONSRC), None)
    assertEquals(fold(""" "a" + "b" """, joernName = Languages.PYTHONSRC), Some("ab"))
    assertEquals(fold(""" "a" + "b" """, joernName = Languages.NEWC), None)
