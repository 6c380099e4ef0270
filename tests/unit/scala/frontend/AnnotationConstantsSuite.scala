package lessmore.frontend

import io.shiftleft.codepropertygraph.generated.nodes.AnnotationLiteral
import io.shiftleft.semanticcpg.language.*
import lessmore.testing.importJava

class AnnotationConstantsSuite extends munit.FunSuite:
  private def fold(expression: String, members: String = ""): String =
    val cpg = importJava(s"class Test { $members @Limit($expression) void run() {} }")
    cpg.annotation.ast.collectAll[AnnotationLiteral].head.name

  test("int arithmetic overflows as in Java"):
    assertEquals(fold("365 * 24 * 3600 * 1000"), "1471228928")

  test("a field has its declared type, and not that of its initializer"):
    assertEquals(fold("DAYS * 24 * 3600 * 1000", "static final long DAYS = 365;"), "31536000000")

  test("the smallest int and long keep their values"):
    assertEquals(fold("-2147483648"), "-2147483648")
    assertEquals(fold("-9223372036854775808L"), "-9223372036854775808")

  test("an expression that does not fold keeps its source text"):
    assertEquals(fold("1 / 0"), "1 / 0")
