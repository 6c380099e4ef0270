"""The tool list: the public name, description, schema and handler of each tool."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from string import Template
from typing import Any

from pydantic import BaseModel

from lessmore_engine.errors import InvalidRequestError
from lessmore_ir.errors import describe_unknown_value
from lessmore_ir.schema.json_schema import Schema
from lessmore_ir.syntax.kinds import COLUMNS
from lessmore_mcp.context import ToolContext
from lessmore_mcp.tools import arguments
from lessmore_mcp.tools.open_project import open_project
from lessmore_mcp.tools.queries import run_shorthand_query, run_structured_query
from lessmore_mcp.tools.raw_queries import run_cpgql, run_custom_query
from lessmore_mcp.tools.read_source import read_source
from lessmore_mcp.tools.results import ToolOutput
from lessmore_mcp.tools.schemas import build_model_schema, build_query_schema

type Handler[Arguments] = Callable[[ToolContext, Arguments], Awaitable[ToolOutput]]

_STRUCTURED_QUERY_DESCRIPTION = Template(
    files(__package__).joinpath("structured_query.txt").read_text("utf-8")
).substitute(columns=", ".join(COLUMNS))
_FLOW_SELECTOR_DESCRIPTION = "A call's name, a preset or a selector"
_CPGQL_DESCRIPTION = "Joern's CPGQL (read-only Scala over `cpg`), for what structured_query cannot ask"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    build_schema: Callable[[], Schema]
    handler: Handler[Mapping[str, Any]]
    is_raw: bool = False


def _define_tool[Arguments: BaseModel](
    name: str, description: str, model: type[Arguments], handler: Handler[Arguments], is_raw: bool = False
) -> Tool:
    valid_names = [field.alias or field_name for field_name, field in model.model_fields.items()]

    async def handle_call(context: ToolContext, raw_arguments: Mapping[str, Any]) -> ToolOutput:
        if unknown_names := [key for key in raw_arguments if key not in valid_names]:
            raise InvalidRequestError(describe_unknown_value("argument", unknown_names[0], valid_names))
        return await handler(context, model.model_validate(raw_arguments))

    return Tool(name, description, partial(build_model_schema, model), handle_call, is_raw)


TOOLS = (
    Tool("structured_query", _STRUCTURED_QUERY_DESCRIPTION, build_query_schema, run_structured_query),
    _define_tool(
        "open_project",
        "Builds a project's graph and gives an overview. While `state` is building, call again. Other tools "
        "take the path as `project`; with one served directory, neither is needed. Edits are detected.",
        arguments.OpenProjectArguments,
        open_project,
    ),
    _define_tool(
        "find_methods",
        "Lists the project's methods. `*` is a wildcard.",
        arguments.FindMethodsArguments,
        partial(run_shorthand_query, query_type="methods"),
    ),
    _define_tool(
        "find_calls",
        "Lists call sites. `method` and `class` say where they are.",
        arguments.FindCallsArguments,
        partial(run_shorthand_query, query_type="calls"),
    ),
    _define_tool(
        "trace_data_flow",
        f"Paths from source to sink that avoid the barrier. Each: {_FLOW_SELECTOR_DESCRIPTION.lower()}.",
        arguments.TraceDataFlowArguments,
        partial(run_shorthand_query, query_type="data_flow"),
    ),
    _define_tool(
        "find_reachable_by",
        f"The parameters, fields, literals and calls that can influence the sink. "
        f"{_FLOW_SELECTOR_DESCRIPTION}.",
        arguments.FindReachableByArguments,
        partial(run_shorthand_query, query_type="data_flow", report="sources"),
    ),
    _define_tool(
        "run_custom_query",
        f"{_CPGQL_DESCRIPTION}. Answers paged rows.",
        arguments.RunCustomQueryArguments,
        run_custom_query,
        is_raw=True,
    ),
    _define_tool(
        "run_cpgql",
        "As run_custom_query, but answers one `value`.",
        arguments.RunCpgqlArguments,
        run_cpgql,
        is_raw=True,
    ),
    _define_tool(
        "read_source",
        "The source of a method, or of a file's lines.",
        arguments.ReadSourceArguments,
        read_source,
    ),
)
