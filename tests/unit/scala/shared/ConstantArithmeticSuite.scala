package lessmore.shared

import io.shiftleft.codepropertygraph.generated.Operators
import lessmore.shared.ConstantArithmetic.*

class ConstantArithmeticSuite extends munit.FunSuite:
  /** Scala's `==` equates an Int, a Long and a Char of the same value, so the class is compared too. */
  private def assertConstant(actual: Option[Any], expected: Any)(using munit.Location): Unit =
    assertEquals[Any, Any](actual.map(value => (value, value.getClass)), Some((expected, expected.getClass)))

  test("int arithmetic overflows at 32 bits"):
    assertConstant(applyBinary(Operators.addition, Int.MaxValue, 1), Int.MinValue)

  test("a long operand promotes the result"):
    assertConstant(applyBinary(Operators.addition, Int.MaxValue, 1L), 2147483648L)

  test("a char is a number in arithmetic and text in a concatenation"):
    assertConstant(applyBinary(Operators.addition, 'a', 1), 98)
    assertConstant(applyBinary(Operators.addition, 'a', "b"), "ab")

  test("division truncates, and does not fold for a divisor of zero"):
    assertConstant(applyBinary(Operators.division, -7, 2), -3)
    assertEquals(applyBinary(Operators.division, 1, 0), None)
    assertEquals(applyBinary(Operators.modulo, 1, 0), None)

  test("strings are not compared, since the operator compares references"):
    assertEquals(applyBinary(Operators.equals, "a", "a"), None)

  test("a conversion narrows as a cast does"):
    assertConstant(convertPrimitive("byte", 200), -56)
    assertConstant(convertPrimitive("char", 65L), 'A')
    assertEquals(convertPrimitive("double", 1), None)
