package lessmore.raw

import java.nio.file.{Files, Path}
import java.util.regex.Pattern
import scala.reflect.NameTransformer

/** The members that a query may use, as `allowlist.txt` lists them. That file explains its own format. */
private object Allowlist:
  val Extend = "<extend>"

  /** Names with wildcards, less those that start with `!`. */
  private final class Names(words: Seq[String]):
    private val (exceptions, inclusions) = words.partition(_.startsWith("!"))
    private val included                 = anyOf(inclusions)
    private val excluded                 = anyOf(exceptions.map(_.tail))

    def contain(name: String): Boolean = included.matches(name) && !excluded.matches(name)

    private def anyOf(words: Seq[String]) =
      words.map(_.split("\\*", -1).map(Pattern.quote).mkString("(?!<extend>|<init>).*")).mkString("|").r

  private final class Entry(val classes: Names, val members: Names)

  private val entries: Seq[Entry] =
    val text                 = Files.readString(Path.of(System.getProperty("lessmore.data"), "allowlist.txt"))
    def names(words: String) = Names(words.strip.split("\\s+").toSeq)
    for case s"$classes]$members" <- text.replaceAll("(?m)^#.*", "").split('[').toSeq
    yield Entry(names(classes), names(members))

  private val membersOf = new ClassValue[Seq[Names]]:
    def computeValue(owner: Class[?]): Seq[Names] = entries.filter(_.classes.contain(nameOf(owner))).map(_.members)

  /** Naming an object does nothing by itself, nor do the members that every value has. */
  private val OfEveryListedClass = Set("MODULE", "toString", "hashCode", "equals")

  def allows(owner: Class[?], member: String): Boolean =
    val listed = membersOf.get(owner)
    listed.exists(_.contain(member)) || listed.nonEmpty && OfEveryListedClass(member)

  /** A class and its companion object go by one name. */
  def nameOf(owner: Class[?]): String = owner.getName.stripSuffix("$")

  /** The name as a query spells it, without what the compiler adds. */
  def sourceName(member: String): String =
    if member == "<init>" || member == "$init$" || member.startsWith("$lessinit$greater$default") then "<init>"
    else NameTransformer.decode(member.replaceAll("\\$extension|\\$default\\$\\d+|\\$mc[A-Z]+\\$sp|\\$$", ""))
