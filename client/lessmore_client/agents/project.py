"""An open project, which the architectures access only through the MCP server's tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import anyio
from mcp.types import Tool

from lessmore_client.connection.session import Connection, ToolResult


@dataclass(frozen=True)
class Project:
    connection: Connection
    path: str
    language: str
    notes: Sequence[str]
    """The notes that apply to the whole project."""
    tools: Mapping[str, Tool]
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    """Held for each timed call, so that its duration and its timeout exclude other trials' calls."""

    @classmethod
    async def create(cls, connection: Connection, overview: ToolResult) -> Self:
        """`overview` is the result of `open_project`."""
        tools = {tool.name: tool for tool in (await connection.client.list_tools()).tools}
        return cls(connection, overview["project"], overview["language"], overview["notes"], tools)

    async def call_tool(
        self, tool: str, arguments: Mapping[str, Any], *, untruncated: bool = False
    ) -> ToolResult:
        """With `untruncated`, returns whole values, and all pages of a structured query without `limit`."""
        arguments = {**arguments, "project": self.path}
        if untruncated and tool == "structured_query" and not arguments.get("limit"):
            return await self.connection.fetch_all_rows(tool, arguments)
        return await self.connection.call_tool(tool, arguments, untruncated=untruncated)
