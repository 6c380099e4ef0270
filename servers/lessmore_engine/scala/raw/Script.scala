package lessmore.raw

import flatgraph.help.Table.AvailableWidthProvider
import io.joern.dataflowengineoss.queryengine.EngineContext
import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.semanticcpg.language.*
import lessmore.dataflow.FlowAnalysis
import lessmore.query.GraphContext

/** What a query finds in scope, as in Joern's shell. Each run has its own instance, so none affects the next. */
abstract class Script(graph: GraphContext):
  val cpg: Cpg = graph.cpg

  implicit def graphContext: GraphContext = graph
  implicit def flowAnalysis: FlowAnalysis = graph.flows

  implicit val resolver: ICallResolver                = NoResolve
  implicit val finder: NodeExtensionFinder            = DefaultNodeExtensionFinder
  implicit val availableWidth: AvailableWidthProvider = () => 120
  implicit lazy val context: EngineContext            = EngineContext()

  private val printed = StringBuilder()

  def print(value: Any): Unit                    = printed.append(value)
  def println(value: Any = ""): Unit             = print(s"$value\n")
  def printf(format: String, values: Any*): Unit = print(format.format(values*))

  extension (values: IterableOnce[?])
    def toJson: String       = Steps(values.iterator.map(PlainData.of)).toJson
    def toJsonPretty: String = Steps(values.iterator.map(PlainData.of)).toJsonPretty

  // The standard library defines these two inline, and nothing is inlined into a query.
  def assert(holds: Boolean, message: => Any = ""): Unit = Predef.assert(holds, message)
  def summon[T](using instance: T): T                    = instance

  protected def body(): Any

  /** The value of the last expression or, where there is none, the lines that were printed. */
  private[raw] final def answer(): Any = body() match
    case ()    => printed.result().linesIterator.toList
    case value => value
