package lessmore.semantics

import lessmore.semantics.dialects.*

class LanguageSuite extends munit.FunSuite:
  test("every described language has a dialect and valid library models"):
    val languages = readDataFile("languages.json").obj
    assert(languages.nonEmpty)
    for (name, description) <- languages; joernName <- description("joern_names").arr do
      assertEquals(Language.detect(joernName.str).modelsName, name)
      LibraryModels(readDataFile(s"models/$name.json")) // Throws for an invalid rule.

  test("the graphs of Java source and of bytecode have the same dialect"):
    assertEquals(Language.detect("JAVASRC"), Language(JavaDialect, "java"))
    assertEquals(Language.detect("JAVA"), Language(JavaDialect, "java"))

  test("C and Python have their own dialects"):
    assertEquals(Language.detect("NEWC"), Language(CDialect, "c"))
    assertEquals(Language.detect("PYTHONSRC"), Language(PythonDialect, "python"))

  test("a language without a description has the generic dialect and the models of Java"):
    assertEquals(Language.detect("KOTLIN"), Language(GenericDialect, "java"))
    assertEquals(Language.detect(""), Language(GenericDialect, "java"))
