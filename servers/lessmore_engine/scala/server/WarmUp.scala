package lessmore.server

import io.shiftleft.semanticcpg.language.*
import lessmore.query.GraphContext

import scala.concurrent.duration.*
import scala.util.Try

/** Work on a graph that nobody has asked for yet, the most useful first. A large graph uses up the time early. */
private final class WarmUp(context: GraphContext):
  private var timeLeft = if context.cpg.method.size < WarmUp.FewMethods then 10.seconds else 3.seconds
  private val steps =
    plans(1) ++ context.flows.getLoweringSteps ++ plans(WarmUp.Rounds) ++ context.flows.getSolvingSteps

  /** Does a little, if any is left. */
  def step(): Boolean =
    val isDue = timeLeft > Duration.Zero && steps.hasNext
    if isDue then
      val start = Deadline.now
      if Try(context.flows.withTimeout(timeLeft)(steps.next())).isFailure then end() // a real query will report it
      timeLeft -= Deadline.now - start
    isDue

  def end(): Unit = timeLeft = Duration.Zero

  private def plans(rounds: Int): Iterator[Any] =
    Iterator.fill(rounds)(WarmUp.plans).flatten.map(plan => ujson.write(Listings(context).page(plan, 0, 50)))

private object WarmUp:
  private val Rounds = 10

  /** The complete analysis of so small a graph takes little memory, so it may finish on a busy machine too. */
  private val FewMethods = 4000

  lazy val plans: Seq[ujson.Value] = ujson.read(warmUpPlans).arr.toSeq
