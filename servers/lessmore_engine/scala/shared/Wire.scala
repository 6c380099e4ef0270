package lessmore.shared

import java.io.{BufferedReader, InputStreamReader}
import java.nio.charset.StandardCharsets.UTF_8
import java.util.concurrent.{BlockingQueue, LinkedBlockingQueue}

/** Lines of JSON on the standard streams. The JVM halts as soon as its input closes, whatever it is doing. */
final class Wire:
  private val replies = System.out
  System.setOut(System.err) // a library that prints must not corrupt the replies

  /** Input is read from the first use of this on. */
  lazy val requests: BlockingQueue[String] =
    val lines = LinkedBlockingQueue[String]()
    val reader = Thread: () =>
      try BufferedReader(InputStreamReader(System.in, UTF_8)).lines.forEach(lines.put(_))
      finally Runtime.getRuntime.halt(0)
    reader.setDaemon(true)
    reader.start()
    lines

  def send(message: ujson.Value): Unit = synchronized:
    replies.writeBytes((ujson.write(message) + "\n").getBytes(UTF_8))
    replies.flush()
