"""Prints a tool's result: flows as paths, other rows as a table."""

from rich.console import Console

from lessmore_client.connection.session import Connection, ToolResult
from lessmore_client.connection.sources import fetch_source_files
from lessmore_client.rendering.console import print_notes
from lessmore_client.rendering.flows import get_sink_columns, is_flow, render_headline, render_path
from lessmore_client.rendering.tables import render_rows
from lessmore_client.rendering.text import format_count, render_plain
from lessmore_ir.diagnostics import MoreRows

_PRESET_COLUMNS = ("title", "cwe", "severity", "roles")


async def print_listing(
    console: Console, connection: Connection, project: str, listing: ToolResult, *, paths: bool = True
) -> None:
    rows = listing["rows"]
    are_flows = bool(rows) and all(map(is_flow, rows))
    if are_flows and paths:
        file_paths = (step["file"] for row in rows for step in row["path"])
        source_files = await fetch_source_files(connection, project, file_paths)
        for row in rows:
            console.print(render_headline(row, row), render_path(row["path"], source_files), "", sep="\n")
    elif rows:
        console.print(render_rows([get_sink_columns(row) for row in rows] if are_flows else rows))
        console.print()
    total = format_count(listing["total"], "flow" if are_flows else "row")
    summary = total if len(rows) == listing["total"] else f"{len(rows):,} of {total}"
    console.print(render_plain(summary, "dim"))
    print_notes(
        console, (note.message for note in listing.diagnostics if not isinstance(note.diagnostic, MoreRows))
    )


def print_overview(console: Console, project: ToolResult) -> None:
    preset_rows = [
        {"preset": name} | {column: preset.get(column) for column in _PRESET_COLUMNS}
        for name, preset in project["presets"].items()
    ]
    counts = {name: "unknown" if count is None else count for name, count in project["overview"].items()}
    console.print(render_rows([{"language": project["language"], **counts}]))
    console.print()
    console.print(render_rows(preset_rows))
    print_notes(console, project["notes"])
