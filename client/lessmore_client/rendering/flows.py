"""Renders a flow's path as the source lines that it passes through."""

import re
from collections.abc import Sequence
from itertools import groupby
from textwrap import shorten

from rich.table import Table
from rich.text import Text

from lessmore_client.connection.sources import SourceFiles, get_source_line
from lessmore_client.rendering.escaping import escape_control_characters
from lessmore_client.rendering.tables import Row, format_location
from lessmore_client.rendering.text import render_plain

_MAX_LINE_WIDTH = 300
_MAX_NAME_WIDTH = 50


def is_flow(row: Row) -> bool:
    return "source" in row and isinstance(row.get("path"), list)


def get_sink_columns(flow: Row) -> Row:
    return {column: value for column, value in flow.items() if column not in ("source", "path")}


def describe_element(element: Row) -> str:
    """Returns, for example, `executeQuery in JdbcOrders.findByCustomer`."""
    name = element.get("name") or shorten(element.get("code") or "", _MAX_NAME_WIDTH, placeholder=" ...")
    scope = ".".join(filter(None, [element.get("class"), element.get("method")]))
    return " in ".join(filter(None, [name, scope]))


def render_headline(flow: Row, sink: Row) -> Text:
    return Text.assemble(
        render_plain(describe_element(flow["source"]), "bold"),
        " reaches ",
        render_plain(describe_element(sink), "bold"),
    )


def render_path(path: Sequence[Row], source_files: SourceFiles) -> Table:
    """Returns one row per source line of `path`, under a heading for each file."""
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", min_width=len("source"), no_wrap=True)
    table.add_column(justify="right", min_width=3, no_wrap=True, style="dim")
    table.add_column(overflow="fold")
    steps_by_line = [list(steps) for _, steps in groupby(path, format_location)]
    for index, steps in enumerate(steps_by_line):
        first_step = steps[0]
        if index == 0 or steps_by_line[index - 1][0]["file"] != first_step["file"]:
            table.add_row("", "", render_plain(format_location(first_step), "cyan"))
        if index == len(steps_by_line) - 1:
            role, style = "sink", "bold red"
        else:
            role, style = ("source", "bold green") if index == 0 else ("", "bold yellow")
        table.add_row(
            Text(role, style),
            render_plain(first_step["lineNumber"]),
            _render_line(steps, source_files, style),
        )
    return table


def _render_line(steps: Sequence[Row], source_files: SourceFiles, style: str) -> Text:
    """Highlights the shortest step in its source line. Without source text, shows the last step's code."""
    snippets = [step["code"].strip().partition("\n")[0] for step in steps]
    line = render_plain((get_source_line(source_files, steps[0]) or snippets[-1]).strip())
    snippet_pattern = re.escape(escape_control_characters(min(snippets, key=len)))
    line.highlight_regex(rf"(?<!\w){snippet_pattern}(?!\w)", style)
    line.truncate(_MAX_LINE_WIDTH, overflow="ellipsis")
    return line
