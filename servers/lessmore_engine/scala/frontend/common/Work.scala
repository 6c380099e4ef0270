package lessmore.frontend.common

import java.util.concurrent.atomic.AtomicInteger
import scala.jdk.CollectionConverters.*
import scala.util.control.NonFatal

/** Maps on all cores, keeping the order, and reports each tenth of the work. */
def inParallel[A, B](items: Seq[A], done: Double => Unit)(work: A => B): Seq[B] =
  val finished = AtomicInteger()
  def counted(item: A): B =
    val result = work(item)
    val count  = finished.incrementAndGet()
    if count % (items.size / 10 + 1) == 0 then done(count.toDouble / items.size)
    result
  java.util.ArrayList(items.asJava).parallelStream.map(counted).toList.asScala.toVector

/** One file or method that cannot be handled must not stop the import. The caller reports it as left out. */
def unlessItFails[A](subject: String)(work: => A): Option[A] =
  try Some(work)
  catch
    case failure @ (NonFatal(_) | _: StackOverflowError) =>
      System.err.println(failure.getStackTrace.take(8).mkString(s"$subject: $failure\n  ", "\n  ", ""))
      None
