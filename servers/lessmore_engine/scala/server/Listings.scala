package lessmore.server

import lessmore.query.{GraphContext, Plans}

import scala.util.chaining.*

/** Pages of the plans on one graph. The latest listing is kept, so that its later pages do not repeat a search. */
private final class Listings(context: GraphContext):
  private final class Listing(val plan: ujson.Value):
    private val limitedBefore = context.flows.limitedQueryCount

    val rows: Vector[Any]      = Plans.run(plan)(using context).toVector
    val isFlowLimited: Boolean = context.flows.limitedQueryCount > limitedBefore

  private var latest: Option[Listing] = None

  def page(plan: ujson.Value, offset: Int, limit: Int): ujson.Value =
    val listing = latest.filter(offset > 0 && _.plan == plan).getOrElse(Listing(plan))
    if limit > 0 then latest = Some(listing) // the counts behind an answer's notes come between its pages
    Results.page(listing.rows, offset, limit).tap(_("is_flow_limited") = listing.isFlowLimited)
