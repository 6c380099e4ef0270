"""MCP resources: the query reference, which is too long for the tool list."""

import mcp.types as types
from mcp import MCPError

from lessmore_ir.schema.reference import render_manual
from lessmore_mcp.context import RequestContext

_REFERENCE = types.Resource(
    uri="lessmore://reference",
    name="reference",
    description="Every query type, filter, column and preset, with examples.",
    mime_type="text/markdown",
)


async def list_resources(context: RequestContext, params: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[_REFERENCE])


async def list_resource_templates(
    context: RequestContext, params: object
) -> types.ListResourceTemplatesResult:
    """The `resources` capability includes this method, even for a server without templates."""
    return types.ListResourceTemplatesResult(resource_templates=[])


async def read_resource(
    context: RequestContext, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    if params.uri != _REFERENCE.uri:
        raise MCPError(types.INVALID_PARAMS, f"Unknown resource. Expected {_REFERENCE.uri}.")
    contents = types.TextResourceContents(
        uri=params.uri, mime_type=_REFERENCE.mime_type, text=render_manual()
    )
    return types.ReadResourceResult(contents=[contents])
