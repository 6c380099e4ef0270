package lessmore.testing

import org.junit.runner.notification.{Failure, RunListener}
import org.junit.runner.{Description, JUnitCore}

import java.nio.file.{Files, Path}
import scala.collection.mutable

/** Arguments: an output file, then the class names of suites. Writes `[class, test, stack trace or null]` per test. */
object Runner:
  def main(arguments: Array[String]): Unit =
    val failures = mutable.LinkedHashMap.empty[Description, ujson.Value]
    val junit    = JUnitCore()
    junit.addListener(new RunListener:
      override def testStarted(test: Description): Unit = failures(test) = ujson.Null
      override def testFailure(failure: Failure): Unit  = failures(failure.getDescription) = failure.getTrace
    )
    junit.run(arguments.tail.map(Class.forName(_))*)
    val results = failures.toSeq.map: (test, failure) =>
      ujson.Arr(test.getClassName, String.valueOf(test.getMethodName), failure)
    Files.writeString(Path.of(arguments.head), ujson.write(results))
    sys.exit()
