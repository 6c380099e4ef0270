"""The handlers of `structured_query` and of the four tools that are shorthand for it."""

from collections.abc import Mapping
from typing import Any

from lessmore_ir.planner.mapper import map_query
from lessmore_ir.syntax.parser import parse_query
from lessmore_mcp.context import ToolContext
from lessmore_mcp.diagnostics.configuration import check_configured_sanitisers
from lessmore_mcp.diagnostics.query_result import collect_diagnostics
from lessmore_mcp.tools.arguments import PageArguments
from lessmore_mcp.tools.pagination import PageRequest
from lessmore_mcp.tools.results import ToolOutput


async def execute_query(
    context: ToolContext, page_arguments: PageArguments, query_fields: Mapping[str, Any]
) -> ToolOutput:
    project = await context.load_project(page_arguments.project)
    query = parse_query(query_fields, project.presets, project.graph.language)
    plan = map_query(query)
    request = PageRequest.from_arguments(page_arguments, project.graph.key, plan.cpgql)
    page = await project.run_plan(plan, request.offset, request.limit)
    diagnostics = await collect_diagnostics(project, query, page)
    if not request.offset:  # It repeats the search, so later pages omit it.
        diagnostics += await check_configured_sanitisers(project, query_fields, query)
    return request.build_output(page, diagnostics, context.untruncated)


async def run_structured_query(context: ToolContext, arguments: Mapping[str, Any]) -> ToolOutput:
    page_fields = {name: value for name, value in arguments.items() if name in PageArguments.model_fields}
    query_fields = {name: value for name, value in arguments.items() if name not in page_fields}
    return await execute_query(context, PageArguments.model_validate(page_fields), query_fields)


async def run_shorthand_query(
    context: ToolContext, arguments: PageArguments, **fixed_fields: str
) -> ToolOutput:
    query_fields = arguments.model_dump(by_alias=True, exclude=set(PageArguments.model_fields))
    return await execute_query(context, arguments, fixed_fields | query_fields)
