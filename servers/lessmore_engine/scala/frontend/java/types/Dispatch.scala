package lessmore.frontend.java.types

import scala.collection.mutable

/** The methods that a call can run, by the class hierarchy. */
final class Dispatch(project: Project):
  private val subclasses = project.classes.flatMap(own => own.ancestry.map(_ -> own)).groupMap(_._1)(_._2)
  private val byName     = project.classes.flatMap(_.methods).groupBy(_.name)
  private val known      = mutable.Map.empty[Any, Seq[MethodInfo]]

  def methodsFor(target: Target): Seq[MethodInfo] =
    val declared                 = target.candidates.map(_.method)
    def fits(method: MethodInfo) = canBeCalledFromAfar(method) && target.arity.forall(method.accepts)
    if !target.isVirtual then declared
    else if target.receiver == Unknown then
      val namesakes = if declared.isEmpty then byName.getOrElse(target.name, Nil).filter(fits) else Nil
      namesakes.filter(method => target.suspects.forall(_.exists(areRelated(_, method.owner))))
    else
      val receiver = target.receiver.classes.head.info
      def overriding = subclasses.getOrElse(receiver.identity, Nil).flatMap(_.overloads(target.name)).collect:
        case versions if versions.exists(version => declared.contains(version.method)) => versions.head.method
        case versions if declared.isEmpty && fits(versions.head.method)                => versions.head.method
      known.getOrElseUpdate((receiver, target.name, declared, target.arity), (declared ++ overriding).distinct)

  def isGuess(target: Target): Boolean = target.receiver == Unknown || target.candidates.size > 1

  private def areRelated(one: ClassInfo, other: ClassInfo): Boolean = one.ancestry(other) || other.ancestry(one)

  private def canBeCalledFromAfar(method: MethodInfo): Boolean =
    !method.isStatic && !method.modifiers("PRIVATE") && method.name != Constructor
