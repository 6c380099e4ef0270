package lessmore.frontend.java.graph

import io.shiftleft.codepropertygraph.generated.nodes.NewTag
import io.shiftleft.codepropertygraph.generated.{Cpg, EdgeTypes}
import io.shiftleft.semanticcpg.language.*
import lessmore.frontend.common.change

/** What XML files state about classes. `documents` are their translations by `frontends/java/descriptors.py`. */
final class Descriptors(documents: Seq[ujson.Value]):
  private def readEntries(key: String) = documents.flatMap(_(key).arr).map(_.arr.toSeq.map(_.str))

  /** The text of each mapped SQL statement, by `namespace.id`. Each database vendor can have its own. */
  val statements: Map[String, Seq[String]] = readEntries("statements").groupMap(_(0))(_(1))

  /** Adds the tag `route` to a servlet, and `route:NAME` to a class whose method of that name is a handler. */
  def tagRoutes(cpg: Cpg): Unit = change(cpg): diff =>
    // A name without a package can be that of a bean, which is by default its class's with a lower-case initial.
    lazy val classes       = cpg.typeDecl.toSeq.flatMap(node => Seq(node.fullName, node.name).distinct.map(_ -> node))
    lazy val classesByName = classes.groupMap(_._1)(_._2).withDefaultValue(Nil)
    for case Seq(className, methodName, path) <- readEntries("routes") do
      val tag = NewTag().name(if methodName.isEmpty then "route" else s"route:$methodName").value(path)
      for name <- Seq(className, className.capitalize).distinct; node <- classesByName(name) do
        diff.addEdge(node, tag, EdgeTypes.TAGGED_BY)
