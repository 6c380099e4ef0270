"""Completions for the prompts' arguments, from the graph of the default project."""

from contextlib import suppress

import mcp.types as types

from lessmore_engine.errors import EngineError
from lessmore_ir.errors import DocumentError, QueryError
from lessmore_mcp.context import RequestContext, ToolContext
from lessmore_mcp.tools.arguments import PageArguments
from lessmore_mcp.tools.queries import execute_query

# The query type, and the name that is both its filter and its column.
_QUERY_BY_ARGUMENT = {"method": ("methods", "name"), "scope": ("classes", "package")}
_MAX_COMPLETIONS = 100
_BUILD_WAIT_SECONDS = 2


async def complete_argument(
    context: RequestContext, params: types.CompleteRequestParams
) -> types.CompleteResult:
    """Completion is interactive, so a graph that is not ready yields no values instead of an error."""
    values = []
    if params.argument.name in _QUERY_BY_ARGUMENT:
        query_type, column = _QUERY_BY_ARGUMENT[params.argument.name]
        query = {"query_type": query_type, column: f"{params.argument.value}*", "group_by": [column]}
        workspace = context.lifespan_context
        with suppress(EngineError, QueryError, DocumentError):
            await workspace.get_project(None).get_graph(_BUILD_WAIT_SECONDS)
            output = await execute_query(ToolContext(workspace), PageArguments(limit=_MAX_COMPLETIONS), query)
            values = sorted(row[column] for row in output.fields["rows"] if row[column])
    return types.CompleteResult(completion=types.Completion(values=values))
