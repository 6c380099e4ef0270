package lessmore.server

import lessmore.shared.Wire

import java.io.{OutputStream, PrintStream}
import java.util.concurrent.TimeUnit

/** The resident JVM, which answers each request by one line. An argument names the graph that it will likely serve. */
object Main:
  /** Requests come in bursts, and warming up must not get between them. */
  private val QuietMilliseconds = 100L

  def main(args: Array[String]): Unit =
    val wire = Wire()
    System.setOut(PrintStream(OutputStream.nullOutputStream)) // raw queries can print without end
    val (requests, session, heap) = (wire.requests, Session(), Heap())
    args.foreach(graph => session.reply(ujson.Obj("do" -> "load", "graph" -> graph)))

    def nextRequest(): String = Option(requests.poll(QuietMilliseconds, TimeUnit.MILLISECONDS)).getOrElse:
      while requests.isEmpty && session.warmUpOnce() do ()
      requests.take()

    // Until the first request, the server is still starting and needs the processor.
    for request <- Iterator(requests.take()) ++ Iterator.continually(nextRequest()) do
      wire.send(session.reply(ujson.read(request)))
      heap.collectIfGrown()
