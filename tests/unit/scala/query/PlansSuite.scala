package lessmore.query

import lessmore.testing.importJava

class PlansSuite extends munit.FunSuite:
  private given GraphContext = GraphContext(importJava("class A { void run() {} }"))

  private def runPlan(inputKind: String, step: String, bindingKind: String) = Plans.run(ujson.read(s"""{
    "bindings": [["s1", [["elements", "$bindingKind"]]]],
    "result": [["elements", "$inputKind"], ["$step", "s1"]]
  }""")).toList

  test("a binding is evaluated only if the input of its step is not empty"):
    assertEquals(runPlan("catch", "without", "invalid"), Nil)
    intercept[IllegalArgumentException](runPlan("method", "without", "invalid"))

  test("concat reads its binding after an empty input"):
    assertEquals(runPlan("catch", "concat", "method").collect { case method: Element => method.name }, List("run"))
