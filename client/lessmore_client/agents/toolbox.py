"""A3's five tools: how they are described to the model, and how their results are serialised for it."""

import json
from bisect import bisect
from dataclasses import dataclass, field

from mcp.types import Tool

from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.errors import ModelOutputError
from lessmore_client.agents.question import Condition
from lessmore_client.agents.schemas import get_core_schema, validate_instance
from lessmore_client.connection.session import ToolResult
from lessmore_client.models.completions import JsonObject
from lessmore_ir.formats.trace import Notice, ToolRequest

# For the `paper` condition. The server's own descriptions mention presets.
_CORE_DESCRIPTIONS = {
    "find_methods": "Lists the project's methods. `*` is a wildcard.",
    "find_calls": "Lists call sites. `method` and `class` say where they are.",
    "trace_data_flow": "Lists the paths from a source to a sink that avoid the barrier.",
    "find_reachable_by": "Lists the sources that can influence a sink.",
    "run_custom_query": "Runs a query in Joern's CPGQL.",
}
_NON_FILTER_ARGUMENTS = ("query", "limit", "cursor")


@dataclass
class Toolbox:
    conversation: Conversation
    tools: dict[str, JsonObject]
    is_native: bool
    _previous_calls: list[tuple[str, JsonObject | str]] = field(default_factory=list)

    @property
    def native_tools(self) -> list[JsonObject]:
        """For the request's `tools`."""
        return list(self.tools.values()) if self.is_native else []

    @property
    def tool_descriptions(self) -> str:
        """For the system message, if the provider does not support `tools`."""
        return "" if self.is_native else "\n".join(map(_describe_tool, self.tools.values()))

    async def run_tool(self, request: ToolRequest) -> str:
        call = (request.tool, request.arguments)
        if self.conversation.condition is Condition.ASSISTED and call in self._previous_calls:
            return "You have made this call already. Give the answer, or make another call."
        self._previous_calls.append(call)
        try:
            result = await self.conversation.call_tool(request.tool, self._validate_arguments(request))
        except ModelOutputError as error:
            return f"Error: {error}"[: self.conversation.parameters.max_tool_output]
        return self._serialise_result(result)

    def _validate_arguments(self, request: ToolRequest) -> JsonObject:
        if request.tool not in self.tools:
            raise ModelOutputError(f"There is no such tool. The tools are {', '.join(self.tools)}.")
        if isinstance(request.arguments, str):
            raise ModelOutputError("The arguments are not a JSON object.")
        if self.conversation.condition is Condition.PAPER:
            validate_instance(request.arguments, self.tools[request.tool]["parameters"])
        return request.arguments

    def _serialise_result(self, result: ToolResult) -> str:
        """Drops the flow paths, and then the last rows, until the text fits in `max_tool_output`."""
        max_characters = self.conversation.parameters.max_tool_output
        optional_fields = {
            "next_cursor": result["next_cursor"],
            "notes": self.conversation.select_notes(result),
        }
        output = {"rows": result["rows"], "total": result["total"]}
        output |= {name: value for name, value in optional_fields.items() if value}
        rows = [{name: row[name] for name in row if name != "path"} for row in result["rows"]]
        for candidate in (output, output | {"rows": rows}):
            if len(text := json.dumps(candidate, ensure_ascii=False)) <= max_characters:
                return text
        output.pop("next_cursor", None)

        def serialise_rows(row_count: int) -> str:
            truncated = {"rows": rows[:row_count], "cut": "Narrow the call, or page with a small limit."}
            return json.dumps(output | truncated, ensure_ascii=False)

        row_count = bisect(range(1, len(rows)), max_characters, key=lambda count: len(serialise_rows(count)))
        return serialise_rows(row_count)


async def create_toolbox(conversation: Conversation) -> Toolbox:
    is_native = await conversation.model.supports_tools(conversation.record_notice)
    if not is_native:
        conversation.record_notice(
            Notice(text="The provider does not support tools, so the model is asked for JSON actions.")
        )
    server_tools = conversation.project.tools
    definitions = {
        name: _build_function_definition(server_tools[name], conversation.condition)
        for name in _CORE_DESCRIPTIONS
        if name in server_tools
    }
    return Toolbox(conversation, definitions, is_native)


def _build_function_definition(tool: Tool, condition: Condition) -> JsonObject:
    properties = {
        name: schema for name, schema in tool.input_schema["properties"].items() if name != "project"
    }
    description = tool.description
    if condition is Condition.PAPER:
        core_properties = get_core_schema()["properties"]
        properties = {
            name: schema if name in _NON_FILTER_ARGUMENTS else core_properties[name]
            for name, schema in properties.items()
            if name in _NON_FILTER_ARGUMENTS or name in core_properties
        }
        description = _CORE_DESCRIPTIONS[tool.name]
    parameters = tool.input_schema | {"properties": properties}
    return {"name": tool.name, "description": description, "parameters": parameters}


def _describe_tool(definition: JsonObject) -> str:
    return (
        f"- {definition['name']}({_summarise_schema(definition['parameters'])}): {definition['description']}"
    )


def _summarise_schema(schema: JsonObject) -> str:
    """Lists the property names, with the values of each enumeration."""
    parts = []
    for name, subschema in schema["properties"].items():
        if "properties" in subschema:
            parts.append(f"{name}: {{{_summarise_schema(subschema)}}}")
        else:
            parts.append(f"{name}: {'|'.join(subschema['enum'])}" if "enum" in subschema else name)
    return ", ".join(parts)
