package lessmore.semantics

import io.shiftleft.semanticcpg.language.*
import lessmore.testing.analyzeJava

class TypeHierarchySuite extends munit.FunSuite:
  private lazy val hierarchy = analyzeJava("""
    interface Shape {}
    class Base implements Shape { String label; String describe() { return label; } }
    class Circle extends Base { String read(Circle other) { return other.label; } }
    class Unrelated { String label; }
    class Failure extends java.io.IOException {}
    enum Color { RED }
  """).hierarchy

  test("supertypes start with the type itself, nearest first"):
    assertEquals(hierarchy.getSupertypes("Circle"), Seq("Circle", "Base", "java.lang.Object", "Shape"))

  test("subtypes are transitive"):
    assertEquals(hierarchy.getSubtypes("Shape").toSet, Set("Shape", "Base", "Circle"))

  test("types overlap if one extends the other or is unknown"):
    assert(hierarchy.mayOverlap("Base", "Circle"))
    assert(hierarchy.mayOverlap("", "Circle"))
    assert(!hierarchy.mayOverlap("Unrelated", "Circle"))

  test("classes, enums and exceptions are recognised"):
    val typeNames = Seq("Shape", "Failure", "Color", "java.lang.Object")
    assertEquals(typeNames.filter(hierarchy.isClass), Seq("Failure", "Color"))
    assertEquals(typeNames.filter(hierarchy.isEnum), Seq("Color"))
    assertEquals(typeNames.filter(hierarchy.isException), Seq("Failure"))

  test("inherited members are found"):
    assertEquals(hierarchy.findField("Circle", "label").map(_.typeDecl.name), Some("Base"))
    assertEquals(hierarchy.findNullaryMethod("Circle", "describe").flatMap(_.typeDecl).map(_.name), Some("Base"))

  test("an access belongs only to the field that its base's type has"):
    def countAccesses(typeName: String) = hierarchy.getAccesses(hierarchy.findField(typeName, "label").get).size
    assertEquals((countAccesses("Base"), countAccesses("Unrelated")), (2, 0))
