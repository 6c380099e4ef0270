package lessmore.dataflow.guards

/** What checks have established about values. Each entry stays true, since a changed variable holds another value. */
private type Facts = Map[AbstractValue, Knowledge]

/** How a value relates to others, where a later check needs that. */
private enum Shape:
  case Plain
  case Regex(regex: ParsedRegex)
  case Matcher(regex: ParsedRegex, subject: AbstractValue)

  /** Null exactly if it is false as a condition. */
  case MatchResult
  case Normalised(path: AbstractValue)

  /** A concatenation, or a directory and a name. */
  case Joined(parts: Seq[AbstractValue])
  case Host(url: AbstractValue)
  case Length(sequence: AbstractValue)

  /** Negative exactly if `isFound` is false. */
  case Index(isFound: AbstractValue)

  /** A mutable collection that was created with literal elements, or a map with literal keys. */
  case Collection(isMap: Boolean, isCreatedEmpty: Boolean)
  case Buffer

/** One value at run time, compared by identity.
  *
  * `texts` are its possible texts, with [[AbstractValue.Gap]] for each unknown part. `whenTrue` and `whenFalse` are the
  * facts that follow from its truth value, or None if it cannot have that truth value.
  */
private final class AbstractValue(
    val knowledge: Knowledge = Knowledge.Unknown,
    val constant: Option[Any] = None,
    val texts: Seq[String] = Seq(AbstractValue.Gap),
    val shape: Shape = Shape.Plain,
    whenTrue: => Option[Facts] = Some(Map.empty),
    whenFalse: => Option[Facts] = Some(Map.empty)
):
  // Few values are ever used as a condition.
  private lazy val factsIfTrue         = whenTrue
  lazy val factsIfFalse: Option[Facts] = whenFalse

  def text: Option[String] = constant.collect { case value @ (_: String | _: Char) => value.toString }

  /** A value that is false as a condition is null, zero or empty. */
  def getFacts(outcome: Boolean): Option[Facts] =
    if outcome then factsIfTrue else factsIfFalse.map(_ + (this -> Knowledge.Unfilled))

  def negate: AbstractValue = AbstractValue(whenTrue = getFacts(false), whenFalse = factsIfTrue)

  /** Whether it is a buffer or a collection whose content the interpreter follows. */
  def isTracked: Boolean = shape == Shape.Buffer || shape.isInstanceOf[Shape.Collection]

private object AbstractValue:
  val Gap: String = 0xfffc.toChar.toString

  private val MaxTexts      = 8
  private val MaxTextLength = 2000

  /** The constant of a null literal. */
  case object Null

  def ofConstant(constant: Any): AbstractValue = AbstractValue(
    Knowledge.Literal,
    Some(constant),
    Seq(constant.toString),
    whenTrue = Option.unless(constant == false || constant == Null)(Map.empty),
    whenFalse = Option.unless(constant == true)(Map.empty)
  )

  def ofCondition(whenTrue: Facts, whenFalse: Facts = Map.empty): AbstractValue =
    AbstractValue(whenTrue = Some(whenTrue), whenFalse = Some(whenFalse))

  def limitTexts(texts: Seq[String]): Seq[String] =
    val distinct = texts.distinct
    if distinct.sizeIs > MaxTexts || distinct.exists(_.length > MaxTextLength) then Seq(Gap) else distinct

/** What is known at one point. `contents` has the present state of each object that has been mutated. */
private final case class State(
    variables: Map[String, AbstractValue] = Map.empty,
    contents: Map[AbstractValue, AbstractValue] = Map.empty,
    facts: Facts = Map.empty,
    isReachable: Boolean = true
):
  def bind(name: String, value: AbstractValue): State = copy(variables = variables.updated(name, value))

  def getContent(value: AbstractValue): AbstractValue = contents.getOrElse(value, value)

  def mutate(value: AbstractValue, content: AbstractValue = AbstractValue()): State =
    val isFilled = facts.get(value).contains(Knowledge.Unfilled)
    copy(contents = contents.updated(value, content), facts = if isFilled then facts - value else facts)

  /** The value itself, unless it describes a state that mutation replaces. */
  def resolve(value: AbstractValue): AbstractValue = value.shape match
    case Shape.Buffer | _: Shape.Collection | _: Shape.Matcher => getContent(value)
    case _                                                     => value

  def getKnowledge(value: AbstractValue): Knowledge =
    resolve(value).knowledge & facts.getOrElse(value, Knowledge.Unknown)

  def addFacts(added: Facts): State = copy(facts = State.conjoin(facts, added))

  def assume(condition: AbstractValue, outcome: Boolean): State = condition.getFacts(outcome) match
    case Some(implied) if isReachable => addFacts(implied)
    case _                            => State.Unreachable

private object State:
  val Unreachable: State = State(isReachable = false)

  def conjoin(first: Facts, second: Facts): Facts = second.foldLeft(first):
    case (facts, (value, knowledge)) => facts.updatedWith(value)(known => Some(known.fold(knowledge)(_ & knowledge)))

  private def disjoin(first: Facts, second: Facts): Facts =
    if first eq second then first
    else
      first.foldLeft(first):
        case (facts, (value, knowledge)) =>
          second.get(value) match
            case Some(other) => if other eq knowledge then facts else facts.updated(value, knowledge | other)
            case None        => facts - value

  /** The state after any one of `states`. */
  def merge(states: Seq[State]): State = states.filter(_.isReachable) match
    case Seq()     => Unreachable
    case Seq(only) => only
    case reachable =>
      def mergeTable[K](getTable: State => Map[K, AbstractValue], getDefault: K => AbstractValue) =
        val tables = reachable.map(getTable)
        val base   = tables.head
        // Most entries are the same in every state, and keep their place in the first table.
        val differing = tables.tail.filter(_ ne base).flatMap: table =>
          table.keysIterator.filterNot(base.contains) ++ base.iterator.collect {
            case (key, value) if table.getOrElse(key, null) ne value => key
          }
        base ++ differing.distinct.map: key =>
          key -> mergeValues(reachable.map(state => state -> getTable(state).getOrElse(key, getDefault(key))))
      State(
        mergeTable(_.variables, _ => AbstractValue()),
        mergeTable(_.contents, identity),
        reachable.map(_.facts).reduce(disjoin)
      )

  /** The value that is any one of `options`, each in the state in which it arises. */
  def mergeValues(options: Seq[(State, AbstractValue)]): AbstractValue = options.filter(_._1.isReachable) match
    case Seq()                                                    => AbstractValue()
    case reachable if reachable.forall(_._2 eq reachable.head._2) => reachable.head._2
    case reachable =>
      def mergeFacts(outcome: Boolean) =
        reachable.map(_.assume(_, outcome)).filter(_.isReachable).map(_.facts).reduceOption(disjoin)
      // The merged value cannot follow later mutations of a collection or buffer.
      if reachable.exists(_._2.isTracked) then AbstractValue()
      else
        AbstractValue(
          reachable.map(_.getKnowledge(_)).reduce(_ | _),
          texts = AbstractValue.limitTexts(reachable.flatMap(_._2.texts)),
          whenTrue = mergeFacts(true),
          whenFalse = mergeFacts(false)
        )
