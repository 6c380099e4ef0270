"""One version of a project's graph, and the queries on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from lessmore_engine.cache.graphs import StoredGraph
from lessmore_engine.errors import InvalidRequestError, RequestRejectedError
from lessmore_engine.projects.overlays import Overlays
from lessmore_engine.projects.query_process import QueryProcess
from lessmore_ir.diagnostics import Diagnostic, OversizedMethods

MAX_CPGQL_CHARACTERS = 200_000
_MAX_GRACE_SECONDS = 4
"""The flow solver's deadline precedes the timeout that kills its JVM by up to this much."""


class Page(NamedTuple):
    rows: list[Any]
    total: int
    is_flow_limited: bool = False
    """Whether the solver's limit on chains of shared fields stopped some taint."""


@dataclass(frozen=True, eq=False)
class Graph:
    language: str
    files: Sequence[str]
    stored: StoredGraph
    overlays: Overlays
    query_process: QueryProcess
    diagnostics: Sequence[Diagnostic] = ()
    """What limits every result."""
    language_file_counts: Mapping[str, int] = field(default_factory=dict)
    """The number of source files of each supported language in the project."""

    @property
    def key(self) -> str:
        return self.stored.entry.key

    @property
    def unparsed(self) -> Sequence[str]:
        return self.stored.unparsed_files

    @property
    def overlay_diagnostics(self) -> Sequence[Diagnostic]:
        """What limits only the results of raw CPGQL."""
        if self.overlays.graph and (methods := self.overlays.graph.skipped_methods):
            return [OversizedMethods(sorted(methods))]
        return []

    def get_source(self, file: str) -> str:
        """The text of `file` when the graph was built."""
        if (text := self.stored.read_source(file)) is not None:
            return text
        if not self.stored.files:
            raise InvalidRequestError("This graph was opened from a file, which holds no source text.")
        raise InvalidRequestError(f"{file!r} is not one of the project's {self.language} files.")

    async def run_plan(self, plan: JsonValue, offset: int, limit: int, timeout_seconds: float) -> Page:
        solver_seconds = timeout_seconds - min(timeout_seconds / 4, _MAX_GRACE_SECONDS)
        request = {"do": "plan", "plan": plan, "offset": offset, "limit": limit, "seconds": solver_seconds}
        # The JVM holds one graph, so once the overlaid graph exists, it serves every query.
        graph_path = (self.overlays.graph or self.stored).path
        return Page(**await self.query_process.send_request(graph_path, request, timeout_seconds))

    async def run_cpgql(self, text: str, offset: int, limit: int, timeout_seconds: float) -> Page:
        request = {"do": "list", "cpgql": _check_length(text), "offset": offset, "limit": limit}
        return Page(
            **await self.query_process.send_raw_request(self._overlaid_path, request, timeout_seconds)
        )

    async def evaluate_cpgql(self, text: str, timeout_seconds: float) -> JsonValue:
        request = {"do": "evaluate", "cpgql": _check_length(text)}
        value: JsonValue = await self.query_process.send_raw_request(
            self._overlaid_path, request, timeout_seconds
        )
        return value

    @property
    def _overlaid_path(self) -> Path:
        assert self.overlays.graph, "Call overlays.wait_until_ready first."
        return self.overlays.graph.path


def _check_length(text: str) -> str:
    if len(text) > MAX_CPGQL_CHARACTERS:
        raise RequestRejectedError(
            f"The query has {len(text):,} characters, and the limit is {MAX_CPGQL_CHARACTERS:,}."
        )
    return text
