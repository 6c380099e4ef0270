package lessmore.frontend.java.types

/** An argument, as far as it bears on the choice of an overload. */
enum Argument:
  case Value(typ: Ty)

  /** A lambda or a method reference, with its arity and whether it gives a value, where those can be told. */
  case Function(arity: Option[Int], givesValue: Option[Boolean])

/** Java's choice among overloads, extended to arguments whose types are not known. */
object Overloads:
  private enum Fit:
    case No, Maybe, Yes, Exact

  private given Ordering[Fit] = Ordering.by(_.ordinal)

  private enum Phase:
    case Strict, Boxing, Spread

  /** The methods that a call may mean: one, unless unknown types leave a doubt. */
  def choose(members: Seq[Member], arguments: Seq[Argument]): Seq[Member] =
    def from(phases: List[Phase]): Seq[Member] = phases match
      case Nil => Nil
      case phase :: later =>
        val fits    = members.map(member => member -> fit(member.method, arguments, phase)).filter(_._2 != Fit.No)
        val certain = fits.filter(_._2 != Fit.Maybe).map(_._1)
        def isBeaten(member: Member) = certain.exists: other =>
          isAsSpecific(other.method, member.method, phase) && !isAsSpecific(member.method, other.method, phase)
        val exact = fits.collect { case (member, Fit.Exact) if phase != Phase.Spread => member }
        if exact.nonEmpty then exact
        else fits.map(_._1).filterNot(isBeaten) ++ (if certain.isEmpty then from(later) else Nil)
    from(Phase.values.toList).distinct

  /** Whether the last arguments are passed one by one, and so have to be put in an array. */
  def spreads(method: MethodInfo, arguments: Seq[Argument]): Boolean =
    def isArray =
      arguments.last != Argument.Value(Unknown) && fit(arguments.last, method.parameters.last, boxing = false) != Fit.No
    method.isVariadic && !(arguments.size == method.parameters.size && isArray)

  private def parameters(method: MethodInfo, count: Int, phase: Phase): Seq[Ty] =
    if phase == Phase.Spread then (0 until count).map(method.spreadParameter) else method.parameters

  private def fit(method: MethodInfo, arguments: Seq[Argument], phase: Phase): Fit =
    val expected = parameters(method, arguments.size, phase)
    if expected.size != arguments.size || phase == Phase.Spread && !method.isVariadic then Fit.No
    else arguments.zip(expected).map(fit(_, _, boxing = phase != Phase.Strict)).minOption.getOrElse(Fit.Exact)

  private def isAsSpecific(method: MethodInfo, other: MethodInfo, phase: Phase): Boolean =
    val count = method.parameters.size.max(other.parameters.size)
    parameters(method, count, phase).zip(parameters(other, count, phase)).forall: (own, others) =>
      fit(own, others.erased, boxing = false).ordinal >= Fit.Yes.ordinal

  private def fit(argument: Argument, parameter: Ty, boxing: Boolean): Fit = (argument, parameter.erased) match
    case (Argument.Value(typ), expected)    => fit(typ, expected, boxing)
    case (_, ClassType(_: LibraryClass, _)) => Fit.Maybe
    case (Argument.Function(arity, givesValue), ClassType(info, _)) =>
      info.functionalMethod.map(_.method) match
        case None => if parameter.isInstanceOf[Variable] || !info.isFullyKnown then Fit.Maybe else Fit.No
        case Some(function) if arity.exists(_ != function.parameters.size) => Fit.No
        case Some(function) =>
          val isVoid = function.result == Primitive.Void
          if givesValue.contains(!isVoid) then Fit.Exact else if givesValue.contains(false) then Fit.No else Fit.Maybe
    case _ => Fit.No

  private def fit(argument: Ty, expected: Ty, boxing: Boolean): Fit =
    def converted(typ: Ty) =
      if boxing && typ != argument then Seq(fit(typ, expected, boxing = false), Fit.Yes).min else Fit.No
    def when(condition: Boolean, fit: Fit = Fit.Yes) = if condition then fit else Fit.No
    (argument.erased, expected) match
      case (Unknown, _)                     => if expected == Jdk.Object then Fit.Yes else Fit.Maybe
      case (same, _) if same == expected    => Fit.Exact
      case (Primitive.Null, _)              => when(!expected.isInstanceOf[Primitive])
      case (from: Primitive, to: Primitive) => when(widens(from, to))
      case (from: Primitive, _)             => converted(from.boxed)
      case (from, _: Primitive)             => converted(from.unboxed)
      case (ArrayOf(from), ArrayOf(to))     => when(!from.isInstanceOf[Primitive], fit(from, to, boxing = false))
      case (_, ClassType(info, _)) if argument.isA(info) => Fit.Yes
      case (_, ClassType(info, _)) =>
        when(!argument.isFullyKnown && !info.isInstanceOf[SourceClass] && !info.modifiers("FINAL"), Fit.Maybe)
      case _ => Fit.No

  private def widens(from: Primitive, to: Primitive): Boolean =
    from.isNumber && to != Primitive.Char && Primitive.Widening.indexOf(from) < Primitive.Widening.indexOf(to)
