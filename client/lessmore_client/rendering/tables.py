"""Renders rows as a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Column, Table
from rich.text import Text

from lessmore_client.rendering.text import format_value, render_plain

Row = Mapping[str, Any]

_COLUMN_GAP = 3


def render_rows(rows: Sequence[Row]) -> RenderableType:
    """Returns a table, or one block per row if a table would have to split words to fit."""
    return _AdaptiveTable([_merge_location_columns(row) for row in rows])


@dataclass(frozen=True)
class _AdaptiveTable:
    rows: Sequence[Row]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        column_names = dict.fromkeys(name for row in self.rows for name in row)
        columns = {name: [_render_cell(row.get(name)) for row in self.rows] for name in column_names}
        min_widths = [_measure_longest_word([render_plain(name), *cells]) for name, cells in columns.items()]
        if len(columns) > 1 and sum(min_widths) + _COLUMN_GAP * (len(columns) - 1) > options.max_width:
            yield _render_blocks(columns)
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name, width in zip(columns, min_widths, strict=True):
            is_numeric = all(isinstance(row.get(name), int | float | None) for row in self.rows)
            # Rich narrows the widest columns first, splitting words, unless `no_wrap` is set.
            no_wrap = all(cell.cell_len <= width for cell in columns[name]) and width <= options.max_width
            table.add_column(
                render_plain(name),
                justify="right" if is_numeric else "left",
                overflow="fold",
                no_wrap=no_wrap,
            )
        for cells in zip(*columns.values(), strict=True):
            table.add_row(*cells)
        yield table


def format_location(row: Row) -> str:
    """Returns `file:line`, which terminals and editors turn into a link."""
    return ":".join(str(row[part]) for part in ("file", "lineNumber") if row.get(part) is not None)


def _render_blocks(columns: Mapping[str, Sequence[Text]]) -> Table:
    grid = Table.grid(Column(style="bold"), Column(overflow="fold"), padding=(0, 2))
    for cells in zip(*columns.values(), strict=True):
        if grid.rows:
            grid.add_row()
        for name, cell in zip(columns, cells, strict=True):
            if cell:
                grid.add_row(render_plain(name), cell)
    return grid


def _render_cell(value: object) -> Text:
    return render_plain(" ".join(format_value(value).splitlines()))


def _measure_longest_word(cells: Iterable[Text]) -> int:
    return max((cell_len(word) for cell in cells for word in cell.plain.split()), default=0)


def _merge_location_columns(row: Row) -> Row:
    if "file" not in row or "lineNumber" not in row:
        return row
    other_columns = {column: value for column, value in row.items() if column not in ("file", "lineNumber")}
    return other_columns | {"location": format_location(row)}
