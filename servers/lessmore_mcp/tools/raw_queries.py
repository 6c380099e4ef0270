"""The handlers of the two tools that take raw CPGQL."""

from lessmore_engine.errors import RequestRejectedError
from lessmore_engine.projects.graph import Graph
from lessmore_mcp.context import ToolContext
from lessmore_mcp.diagnostics.coverage import check_raw_query_coverage
from lessmore_mcp.limits import MAX_UNTRUNCATED_CHARACTERS
from lessmore_mcp.tools.arguments import RunCpgqlArguments, RunCustomQueryArguments
from lessmore_mcp.tools.elision import measure_json
from lessmore_mcp.tools.pagination import PageRequest
from lessmore_mcp.tools.results import ToolOutput


async def run_custom_query(context: ToolContext, arguments: RunCustomQueryArguments) -> ToolOutput:
    graph = await _load_graph_with_overlays(context, arguments.project)
    request = PageRequest.from_arguments(arguments, graph.key, arguments.query)
    page = await graph.run_cpgql(arguments.query, request.offset, request.limit, context.remaining_seconds)
    rows = [row if isinstance(row, dict) else {"value": row} for row in page.rows]
    output = request.build_output(
        page._replace(rows=rows), check_raw_query_coverage(graph), context.untruncated
    )
    if context.untruncated:
        _check_size(output.fields["rows"])
    return output


async def run_cpgql(context: ToolContext, arguments: RunCpgqlArguments) -> ToolOutput:
    graph = await _load_graph_with_overlays(context, arguments.project)
    value = await graph.evaluate_cpgql(arguments.query, context.remaining_seconds)
    if context.untruncated:
        _check_size(value)
    return ToolOutput({"value": value}, check_raw_query_coverage(graph))


async def _load_graph_with_overlays(context: ToolContext, path: str | None) -> Graph:
    graph = (await context.load_project(path)).graph
    await context.wait_for_overlays(graph)
    return graph


def _check_size(value: object) -> None:
    if (size := measure_json(value)) > MAX_UNTRUNCATED_CHARACTERS:
        raise RequestRejectedError(
            f"The result is {size:,} characters long, over the limit of {MAX_UNTRUNCATED_CHARACTERS:,}. "
            "Narrow it, end it with .take(n) or .size, or page through it with run_custom_query."
        )
