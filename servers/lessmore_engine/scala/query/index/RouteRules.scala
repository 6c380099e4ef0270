package lessmore.query

import lessmore.semantics.readDataFile

/** The names by which HTTP handlers are recognised: the content of `routes.json`. */
private[query] object RouteRules:
  val AnyVerb = "ANY"

  private val rules = readDataFile("routes.json")

  private def readList(key: String): Seq[String]          = rules(key).arr.map(_.str).toSeq
  private def readTable(key: String): Map[String, String] = rules(key).obj.view.mapValues(_.str).toMap

  val verbAnnotations: Map[String, String] = readTable("verb_annotations")
  val pathAnnotations: Set[String]         = readList("path_annotations").toSet
  val pathAttributes: Seq[String]          = readList("path_attributes")
  val clientAnnotations: Set[String]       = readList("client_annotations").toSet
  val locatorAnnotations: Set[String]      = readList("locator_annotations").toSet
  val servletMethods: Map[String, String]  = readTable("servlet_methods")
  val servletRequestTypes: Set[String]     = readList("servlet_request_types").toSet
  val actionMethods: Set[String]           = readList("action_methods").toSet
  val actionTypes: Set[String]             = readList("action_types").toSet

  val verbs: Seq[String] = verbAnnotations.values.filter(_ != AnyVerb).toSeq.distinct
