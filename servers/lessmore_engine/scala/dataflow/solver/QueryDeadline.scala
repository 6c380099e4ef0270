package lessmore.dataflow.solver

import scala.concurrent.duration.{Deadline, FiniteDuration}

final class QueryTimeoutException extends RuntimeException

/** Cooperative timeout for the solver. Unlike killing the JVM, it preserves the cached graphs and call targets. */
private[dataflow] final class QueryDeadline:
  private var deadline = Option.empty[Deadline]

  def withTimeout[A](timeout: FiniteDuration)(computation: => A): A =
    val previous = deadline
    deadline = Some(timeout.fromNow)
    try computation
    finally deadline = previous

  /** Must be called only where all cached state is consistent. */
  def check(): Unit = if deadline.exists(_.isOverdue()) then throw QueryTimeoutException()
