package lessmore.query

import lessmore.testing.importJava

class GraphContextSuite extends munit.FunSuite:
  private def listMethods(context: GraphContext) = context.cpg.elements("method")(using context).toList

  test("the contexts of two graphs keep their own elements"):
    val first    = GraphContext(importJava("class A { void first() {} }"))
    val second   = GraphContext(importJava("class B { void second() {} }"))
    val expected = listMethods(first)
    assertEquals(expected.map(_.name), List("first"))
    assertEquals(listMethods(second).map(_.name), List("second"))
    assertEquals(listMethods(first), expected) // Elements are compared by identity.
