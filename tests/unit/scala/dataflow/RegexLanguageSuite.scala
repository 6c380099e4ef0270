package lessmore.dataflow.guards

import java.util.regex.Pattern
import scala.util.Random

class RegexLanguageSuite extends munit.FunSuite:
  private val texts = (1 to 4).scanLeft(Seq(""))((shorter, _) => shorter.flatMap(text => "a./".map(text + _))).flatten

  private def generateRegex(random: Random, depth: Int): String =
    def pick(options: String*) = options(random.nextInt(options.size))
    def generateAtom() =
      if depth > 0 && random.nextInt(4) == 0 then
        pick("(", "(?:", "(?=", "(?!") + generateRegex(random, depth - 1) + ")"
      else pick("a", "\\.", "/", ".", "\\w", "\\W", "[a.]", "[^/]", "[.-0]")
    def generateSequence() =
      val atoms = Seq.fill(random.between(1, 4))(generateAtom() + pick("", "", "?", "*", "+", "{2}", "{0,2}", "+?"))
      pick("", "^") + atoms.mkString + pick("", "$")
    Seq.fill(random.between(1, 3))(generateSequence()).mkString("|")

  test("what is concluded from a random expression agrees with the JDK's matcher"):
    val random = Random(1)
    for source <- Seq.fill(500)(generateRegex(random, 2)) do
      val (parsed, compiled) = (ParsedRegex.parse(source).get, Pattern.compile(source))
      val (whole, start, any) =
        (parsed.getLanguage(true, true), parsed.getLanguage(true, false), parsed.getLanguage(false, false))
      for text <- texts.filter(_.nonEmpty) do
        val matcher = compiled.matcher(text)
        val isFound = matcher.find()
        for case (language, true) <- Seq(whole -> matcher.matches, start -> matcher.lookingAt, any -> isFound) do
          assert(language.mayStartWith(text), s"$source matches $text")
        if text.exists(character => parsed.alwaysFinds(character.toString)) then assert(isFound, s"$source in $text")

  test("a character can be possible although its repetition is not"):
    val language = ParsedRegex.parse("\\w+(\\.\\w+)*").get.getLanguage(true, true)
    assertEquals(Seq(".", "..", "/").map(language.mayContain), Seq(true, false, false))

  test("invalid and unsupported syntax gives no language"):
    for source <- Seq("(a", "(a)\\1", "\\Q.\\E", "[a[.]]", "(?m)^a$", "(?x) a") do
      assertEquals(ParsedRegex.parse(source), None, source)
