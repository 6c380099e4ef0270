package lessmore.query

import scala.collection.mutable

/** Runs a plan by folding it over the precompiled steps. The planner has checked its types. */
object Plans:
  def run(plan: ujson.Value)(using GraphContext): Iterator[Any] = Bindings(plan("bindings")).runChain(plan("result"))

  /** Evaluates each binding when a step first reads it. */
  private[query] final class Bindings(definitions: ujson.Value)(using context: GraphContext):
    private val chains  = definitions.arr.map(binding => binding(0).str -> binding(1)).toMap
    private val results = mutable.Map[String, Set[?]]("Set.empty" -> Set.empty)

    def apply(name: String): Set[?] =
      if !results.contains(name) then results(name) = runChain(chains(name)).toSet
      results(name)

    def runChain(chain: ujson.Value): Iterator[Any] =
      chain.arr
        .foldLeft[Any](context.cpg)((input, step) => Steps(step(0).str, input, Arguments(step.arr.tail.toSeq, this)))
        .asInstanceOf[Iterator[Any]]

  private[query] final class Arguments(arguments: Seq[ujson.Value], bindings: Bindings):
    def text(index: Int): String           = arguments(index).str
    def texts(index: Int): Seq[String]     = arguments(index).arr.toSeq.map(_.str)
    def number(index: Int): Int            = arguments(index).num.toInt
    def elements(index: Int): Set[Element] = bindings(text(index)).asInstanceOf[Set[Element]]
    def values(index: Int): Set[Value]     = bindings(text(index)).asInstanceOf[Set[Value]]
