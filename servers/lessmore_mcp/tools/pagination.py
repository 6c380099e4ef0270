"""Pagination of listings. A cursor holds digests of the graph and the query, so it outlives the JVM."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from lessmore_engine.errors import InvalidRequestError
from lessmore_engine.projects.graph import Page
from lessmore_ir.diagnostics import Diagnostic, MoreRows
from lessmore_mcp.diagnostics.messages import format_diagnostic
from lessmore_mcp.limits import DEFAULT_PAGE_ROWS, MAX_PAGE_ROWS
from lessmore_mcp.tools.arguments import PageArguments
from lessmore_mcp.tools.elision import count_fitting_items, measure_json
from lessmore_mcp.tools.results import ToolOutput, get_content_limit

_CURSOR_PATTERN = re.compile(r"(?P<graph>\w{10})-(?P<query>\w{10})-(?P<offset>\d{1,9})")


@dataclass(frozen=True)
class PageRequest:
    graph_key: str
    cpgql: str
    offset: int
    limit: int

    @classmethod
    def from_arguments(cls, arguments: PageArguments, graph_key: str, cpgql: str) -> Self:
        offset = _parse_cursor(arguments.cursor, graph_key, cpgql) if arguments.cursor else 0
        return cls(graph_key, cpgql, offset, min(arguments.limit or DEFAULT_PAGE_ROWS, MAX_PAGE_ROWS))

    def build_output(self, page: Page, diagnostics: Sequence[Diagnostic], untruncated: bool) -> ToolOutput:
        fields: dict[str, Any] = {"rows": [], "total": page.total, "next_cursor": None, "cpgql": self.cpgql}
        content_limit = get_content_limit(untruncated)
        overhead = measure_json([fields, *map(format_diagnostic, diagnostics)])
        # Rows get at least a quarter of the result. A `cpgql` that exceeds the rest is elided.
        fields["rows"] = _take_fitting_rows(page.rows, max(content_limit - overhead, content_limit // 4))
        if (end := self.offset + len(fields["rows"])) < page.total:
            fields["next_cursor"] = f"{_hash_text(self.graph_key)}-{_hash_text(self.cpgql)}-{end}"
            diagnostics = [*diagnostics, MoreRows(self.offset + 1, end, page.total)]
        return ToolOutput(fields, diagnostics)


def _parse_cursor(cursor: str, graph_key: str, cpgql: str) -> int:
    """Returns the offset."""
    if not (match := _CURSOR_PATTERN.fullmatch(cursor)):
        raise InvalidRequestError(
            "cursor: pass the `next_cursor` of the previous page unchanged, or omit it."
        )
    if match["graph"] != _hash_text(graph_key):
        raise InvalidRequestError(
            "cursor: it is from an older graph; the code has changed. Query again without it."
        )
    if match["query"] != _hash_text(cpgql):
        raise InvalidRequestError("cursor: it belongs to another query. Repeat that query's other arguments.")
    return int(match["offset"])


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:10]


def _take_fitting_rows(rows: list[Any], max_characters: int) -> list[Any]:
    """Takes at least one row, so that pagination always advances."""
    if measure_json(rows) <= max_characters:
        return rows
    return rows[: max(count_fitting_items(rows, max_characters), 1)]
