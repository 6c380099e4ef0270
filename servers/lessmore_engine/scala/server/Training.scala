package lessmore.server

/** Does to the graph in its argument what the resident JVM usually does, so that Java can archive the classes. */
object Training:
  private val RawQuery = """cpg.method.name("get.*").where(_.ast.isCall).take(3).map(it => (it, it.name)).l"""

  def main(args: Array[String]): Unit =
    val session = Session()
    val plans = WarmUp.plans.map: plan =>
      ujson.Obj("do" -> "plan", "plan" -> plan, "offset" -> 0, "limit" -> 50, "seconds" -> 10)
    val requests =
      ujson.Obj("do" -> "load", "graph" -> args(0)) +: plans :+ ujson.Obj("do" -> "evaluate", "cpgql" -> RawQuery)
    for request <- requests do ujson.write(session.reply(request))
