"""The output of an architecture."""

from dataclasses import dataclass
from typing import Any

from lessmore_client.connection.session import ToolResult


@dataclass(frozen=True)
class Answer:
    value: Any
    """Rows, the value of a CPGQL query, or the agent's final answer."""
    cpgql: str | None = None
    query: dict[str, Any] | None = None
    """The structured query, if the model wrote one."""
    result: ToolResult | None = None
    """The server's complete result for the query."""
