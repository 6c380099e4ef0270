package lessmore.query

/** The call graph as the source shows it: lambdas belong to their method, and a method reference is a call. */
private[query] final class Calls(index: SourceIndex):
  private def sites = index.pool("call").all.flatMap(_.as[CallSite])

  private lazy val madeBy          = indexed(sites)(_.methods.headOption)
  private lazy val madeTo          = indexed(sites)(_.targets)
  private lazy val anonymousWithin = indexed(index.pool("method").all)(creator)

  /** A library usually calls an anonymous class's methods, so a longer chain goes on through its creator. */
  private def creator(method: Element): Option[Element] =
    method.parent.flatMap(_.as[TypeElement].find(!_.isNamed)).flatMap(_.methods.headOption)

  def callsMade(method: Element): Seq[CallSite] = method.as[Routine].flatMap(madeBy)
  def callSites(method: Element): Seq[CallSite] = method.as[Routine].flatMap(madeTo)

  def callers(calls: Seq[Element], depth: Int): Iterable[Element] =
    val direct: Seq[Element] = calls.flatMap(_.methods.headOption).distinct
    direct ++ closure(direct, depth - 1)(method => callSites(method).flatMap(_.methods.headOption) ++ creator(method))

  def callees(methods: Seq[Element], depth: Int): Iterable[Element] =
    closure(methods, depth): method =>
      callsMade(method).flatMap(_.targets) ++ (if depth > 1 then anonymousWithin(method) else Nil)
