package lessmore.semantics

class LibraryModelsSuite extends munit.FunSuite:
  private val models = LibraryModels(ujson.read("""{"models": [
    {"types": ["a.{Base Other}"], "methods": {"put": ["usual"], "put/2": ["clear this"], "set* size": []}},
    {"types": ["a.Derived"], "methods": {"size": ["usual"]}}
  ]}"""))

  test("a model for the arity takes precedence over one for the name"):
    assertEquals(models.findRules(Seq("a.Base"), "put", 2), Some(Seq(ModelRule.Clear(ModelPath("this", Nil), None))))
    assertEquals(models.findRules(Seq("a.Other"), "put", 1), Some(Seq(ModelRule.Default)))

  test("a wildcard matches the whole first word of a name"):
    assertEquals(models.findRules(Seq("a.Base"), "setName", 1), Some(Nil))
    assertEquals(models.findRules(Seq("a.Base"), "settle", 1), None)

  test("the nearest type that models the method is used"):
    assertEquals(models.findRules(Seq("a.Derived", "a.Base"), "size", 0), Some(Seq(ModelRule.Default)))
    assertEquals(models.findRules(Seq("a.Derived", "a.Base"), "setName", 1), Some(Nil))

  test("a rule's paths are split into a root and selectors"):
    val expected = ModelRule.Copy(ModelPath("this", List("[1]", ".key")), ModelPath("2+", List("[]")))
    assertEquals(ModelRule.parse("this[1].key -> 2+[]"), expected)

  test("an invalid rule is an error that quotes it"):
    interceptMessage[IllegalStateException]("Invalid rule in a library model: 1 => 2")(ModelRule.parse("1 => 2"))
