"""Reads source files from the snapshot that a project's graph was built from."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from lessmore_client.connection.session import Connection
from lessmore_client.errors import ToolError
from lessmore_ir.diagnostics import TruncatedSource

type SourceFiles = Mapping[str, Sequence[str]]
"""The lines of each file, without line terminators, by project-relative path."""


async def fetch_source_files(
    connection: Connection, project: str, paths: Iterable[str | None]
) -> SourceFiles:
    """Omits a file that has no source text, as is the case in a graph opened from a cpg.bin."""
    source_files = {}
    for path in sorted(set(filter(None, paths))):
        with suppress(ToolError):
            source_files[path] = await _fetch_lines(connection, project, path)
    return source_files


def get_source_line(source_files: SourceFiles, row: Mapping[str, Any]) -> str | None:
    """Returns the line at the `file` and `lineNumber` of `row`, if it is available."""
    lines, line_number = source_files.get(row.get("file") or "", ()), row.get("lineNumber") or 0
    return lines[line_number - 1] if 0 < line_number <= len(lines) else None


async def _fetch_lines(connection: Connection, project: str, path: str) -> list[str]:
    lines: list[str] = []
    while True:
        arguments = {"project": project, "file": path, "start_line": len(lines) + 1}
        result = await connection.call_tool("read_source", arguments, untruncated=True)
        lines += result["sources"][0]["text"].split("\n")
        if not any(isinstance(note.diagnostic, TruncatedSource) for note in result.diagnostics):
            return lines
