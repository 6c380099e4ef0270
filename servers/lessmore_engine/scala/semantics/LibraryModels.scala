package lessmore.semantics

/** The library models of a language. `data` is the content of `models/<language>.json`. */
final class LibraryModels(data: ujson.Value):
  /** The types of numbers and booleans, which cannot carry text. */
  val numericTypes: Set[String] = readNames("numbers")

  /** Empty for a language that lists none, such as C, where a pointer can change even a number. */
  val immutableTypes: Set[String] =
    if data.obj.contains("immutable") then readNames("immutable") ++ numericTypes else Set.empty

  /** Library types whose values are functions, and the names of the methods that call such values. */
  val functionalTypes: Set[String]   = readNames("functionalTypes")
  val functionalMethods: Set[String] = readNames("functionalMethods")

  /** Supertypes of so many classes that they do not narrow the class of an object. */
  val universalTypes: Set[String] = readNames("universalTypes")

  /** Supertypes that give an object no content of its own. */
  val markerTypes: Set[String] = readNames("markerTypes")

  /** The standard collections that projects implement. */
  val collectionTypes: Set[String] = readNames("collectionTypes")

  /** The numeric types in which programs hold single characters. */
  val codePointTypes: Set[String] = readNames("codePointTypes")

  /** Types of the standard library whose methods can return instances of the project's classes. */
  val objectFactories: Set[String] = readNames("objectFactories")

  /** Constructors and factory methods of lists that keep their elements in insertion order. */
  val orderedListFactories: Set[String] = readNames("orderedLists")

  private val rulesByType: Map[String, Map[String, Seq[ModelRule]]] = (for
    model                    <- data("models").arr
    (methodNames, ruleTexts) <- model("methods").obj.toSeq
    rules = ruleTexts.arr.map(text => ModelRule.parse(text.str)).toSeq
    typeName   <- model("types").arr.flatMap(LibraryModels.expandNames)
    methodName <- methodNames.split(' ')
  yield typeName -> (methodName -> rules)).groupMap(_._1)(_._2).transform((_, methods) => methods.toMap)

  /** The rules of the first of `typeNames` that models the method: by name and arity, by name, or by its first word. */
  def findRules(typeNames: Seq[String], methodName: String, arity: Int): Option[Seq[ModelRule]] =
    lazy val keys = Seq(s"$methodName/$arity", methodName, methodName.takeWhile(_.isLower) + "*")
    typeNames.iterator.flatMap(rulesByType.get).flatMap(methods => keys.flatMap(methods.get)).nextOption()

  private def readNames(key: String): Set[String] =
    data.obj.get(key).toSeq.flatMap(_.arr).flatMap(LibraryModels.expandNames).toSet

object LibraryModels:
  /** The type name whose models apply to any call without a more specific model. */
  val AnyType = "*"

  /** `a.{B C}` and `a.B a.C` both expand to the names `a.B` and `a.C`. */
  def expandNames(entry: ujson.Value): Seq[String] = entry.str match
    case s"$prefix{$names}" => names.split(' ').toSeq.map(prefix + _)
    case names              => names.split(' ').toSeq
