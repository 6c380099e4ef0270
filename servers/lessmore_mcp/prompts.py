"""MCP prompts: instructions for two common tasks."""

from typing import NamedTuple

import mcp.types as types
from mcp import MCPError

from lessmore_ir.errors import describe_unknown_value
from lessmore_mcp.context import RequestContext

_AUDIT_TEMPLATE = """\
Audit {scope} for injection flaws with the Lessmore tools.
1. Call open_project. Note the presets, and any unparsed files.
2. List the attack surface: structured_query with query_type endpoints.
3. For each sink preset, call trace_data_flow with source `request`.
4. Read each path with read_source. Decide whether a check on the way really stops the input. If the \
project has its own sanitiser, ask again with it as the barrier.
5. Report each real flaw with its route, path and fix. Then say which findings you dismissed and why, how \
many sinks were cleared, and what the notes say could not be seen."""

_IMPACT_TEMPLATE = """\
Work out with structured_query what a change to {method} would affect.
1. Its declarations, and the methods that override it (`overrides`).
2. Its call sites (query_type calls), and its callers at any depth (query_type methods, `calls`, depth any).
3. The endpoints that reach it (query_type endpoints, `calls`, depth any), and the tests that do.
4. Read the direct callers with read_source for what they assume.
Report what must change with it, what should be retested, and what the notes say could not be seen."""


class _Prompt(NamedTuple):
    description: str
    argument: types.PromptArgument
    template: str


_PROMPTS = {
    "audit": _Prompt(
        "Audit a project for injection flaws.",
        types.PromptArgument(name="scope", description="A package or directory; by default the project."),
        _AUDIT_TEMPLATE,
    ),
    "impact": _Prompt(
        "Find what a change to a method would affect.",
        types.PromptArgument(name="method", description="`name` or `Class.name`.", required=True),
        _IMPACT_TEMPLATE,
    ),
}


async def list_prompts(context: RequestContext, params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(name=name, description=prompt.description, arguments=[prompt.argument])
            for name, prompt in _PROMPTS.items()
        ]
    )


async def get_prompt(context: RequestContext, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name not in _PROMPTS:
        raise MCPError(types.INVALID_PARAMS, describe_unknown_value("prompt", params.name, _PROMPTS))
    description, argument, template = _PROMPTS[params.name]
    value = (params.arguments or {}).get(argument.name)
    if argument.required and not value:
        raise MCPError(types.INVALID_PARAMS, f"Missing argument `{argument.name}` of prompt {params.name}.")
    text = template.format_map({argument.name: f"`{value}`" if value else "the project"})
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=description, messages=[message])
