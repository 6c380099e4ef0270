package lessmore.dataflow.solver

import io.shiftleft.codepropertygraph.generated.nodes.Method
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.pointsto.KnownOrigins

import scala.collection.mutable

/** The calls of a method under which a fact holds. Instances are interned, and `id` numbers them. */
private[dataflow] sealed trait CallContext:
  def id: Int
  def knownOrigins: KnownOrigins = Map.empty

/** The fact came out of `method`, so the object at this parameter `port` must be of a class that runs it. */
private[dataflow] final case class RequiredOverride(port: Int, method: Method)

/** Every call of the method, or every call that satisfies `requirement`. */
private[dataflow] final class AnyCaller(val id: Int, val requirement: Option[RequiredOverride]) extends CallContext:
  override def toString: String = requirement.fold("")(required => s"${required.port} ${required.method.fullName}")

/** The taint was read from a merged field of the receiver, so it holds in the calls on that one instance of `owner`. */
private[dataflow] final class SameReceiver(val id: Int, val owner: ValueType) extends CallContext:
  override def toString: String = s"receiver $owner"

/** Calls from outside the project, which return to none of the project's call sites. */
private[dataflow] final class ExternalCaller(val id: Int) extends CallContext:
  override def toString: String = "external"

/** The taint came in through a call, and leaves through summaries alone. All entries of a method share these facts. */
private[dataflow] final class MatchedCall(val id: Int, override val knownOrigins: KnownOrigins) extends CallContext:
  override def toString: String = knownOrigins.map(_.toString).toSeq.sorted.mkString("call ", " ", "")

/** Interns the contexts of one fact graph. */
private[solver] final class CallContexts:
  private val ids           = Iterator.from(0)
  private val anyCallers    = mutable.HashMap.empty[Option[RequiredOverride], AnyCaller]
  private val sameReceivers = mutable.HashMap.empty[ValueType, SameReceiver]
  private val matchedCalls  = mutable.HashMap.empty[KnownOrigins, MatchedCall]
  private val plainCall     = MatchedCall(ids.next(), Map.empty)

  val externalCaller: ExternalCaller = ExternalCaller(ids.next())

  def getAnyCaller(requirement: Option[RequiredOverride]): AnyCaller =
    anyCallers.getOrElseUpdate(requirement, AnyCaller(ids.next(), requirement))

  def getSameReceiver(owner: ValueType): SameReceiver =
    sameReceivers.getOrElseUpdate(owner, SameReceiver(ids.next(), owner))

  def getMatchedCall(known: KnownOrigins): MatchedCall =
    if known.isEmpty then plainCall else matchedCalls.getOrElseUpdate(known, MatchedCall(ids.next(), known))
