"""Renders a report for the terminal."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from lessmore_analysis.document import Figure, Group, Report, Table, get_text
from lessmore_analysis.formats.drawing import draw_with_characters, get_colour

_INDENT = "  "
_MIN_BAR_WIDTH, _MAX_BAR_WIDTH = 10, 60
_MIN_WRAP_WIDTH = 20
_MAX_PROSE_WIDTH = 100


@dataclass(frozen=True)
class TerminalReport:
    """A Rich renderable."""

    report: Report
    escape: Callable[[str], str]
    """Escapes control characters."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        def wrap_prose(text: str, style: str = "") -> Text:
            return Text("\n").join(Text(text, style).wrap(console, min(options.max_width, _MAX_PROSE_WIDTH)))

        yield Text(self.report.title, "bold")
        yield from map(wrap_prose, self.report.paragraphs)
        for block in self.report.blocks:
            yield Text(f"\n{block.title}", "bold underline")
            yield wrap_prose(block.note, "dim")
            if isinstance(block, Table):
                yield from self._render_table(block, console, options.max_width)
            else:
                yield from self._render_figure(block, options.max_width)

    def _render_table(self, table: Table, console: Console, max_width: int) -> Iterator[RenderableType]:
        header = list(map(self.escape, table.columns))
        bodies = [
            [[self.escape(get_text(value)) for value in row] for row in group.rows] for group in table.groups
        ]
        widths = [max(map(cell_len, column)) for column in zip(header, *chain(*bodies), strict=True)]
        numeric_columns = table.numeric_columns

        def render_rows(rows: Sequence[Sequence[str]], style: str = "") -> Text:
            return Text(
                "\n".join(_format_row(row, widths, numeric_columns, max_width) for row in rows), style
            )

        if not table.side_by_side:
            yield render_rows([header], "bold")
            for group, body in zip(table.groups, bodies, strict=True):
                yield self._render_label(group)
                yield render_rows(body, "dim" if group.from_paper else "")
            return
        labels = list(map(self._render_label, table.groups))
        max_word_width = max(cell_len(word) for label in labels for word in label.plain.split())
        pane_width = min(max_width, max(max_word_width, render_rows([header]).cell_len))
        wrapped_labels = [list(label.wrap(console, pane_width)) for label in labels]
        label_height = max(map(len, wrapped_labels))
        panes = [
            Text("\n").join(
                [
                    *[Text()] * (label_height - len(lines)),
                    *lines,
                    render_rows([header], "bold"),
                    render_rows(body),
                ]
            )
            for lines, body in zip(wrapped_labels, bodies, strict=True)
        ]
        yield Columns(panes, padding=(1, 2), equal=True)

    def _render_figure(self, figure: Figure, max_width: int) -> Iterator[Text]:
        marks = [mark for group in figure.groups for mark in group.rows]
        label_width = max(cell_len(self.escape(mark.label)) for mark in marks)
        text_width = len(_INDENT) + label_width + max(len(mark.text) for mark in marks) + 2
        bar_width = max(_MIN_BAR_WIDTH, min(_MAX_BAR_WIDTH, max_width - text_width))
        start, end = figure.ticks[0].text, figure.ticks[-1].text
        yield Text(f"{_INDENT}{'':{label_width}} {start} {end.rjust(bar_width - len(start) - 1)}", "dim")
        for group in figure.groups:
            yield self._render_label(group)
            for mark in group.rows:
                bar = Text(draw_with_characters(mark, figure, bar_width), get_colour(mark))
                bar.highlight_regex("·+", "bright_black")
                label = _pad_cell(self.escape(mark.label), label_width, align_right=False)
                yield Text.assemble(_INDENT, label, " ", bar, " ", mark.text)

    def _render_label[Row](self, group: Group[Row]) -> Text:
        return Text(self.escape(group.label), "italic dim" if group.from_paper else "cyan")


def _format_row(
    row: Sequence[str], widths: Sequence[int], numeric_columns: Sequence[bool], max_width: int
) -> str:
    """Wraps a last column of text within its own margins."""
    *leading_cells, last_cell = map(_pad_cell, row, widths, numeric_columns, strict=True)
    prefix = _INDENT + "".join(f"{cell}  " for cell in leading_cells)
    remaining_width = max_width - cell_len(prefix)
    if not numeric_columns[-1] and remaining_width >= _MIN_WRAP_WIDTH:
        last_cell = f"\n{'':{cell_len(prefix)}}".join(textwrap.wrap(last_cell, remaining_width))
    return (prefix + last_cell).rstrip()


def _pad_cell(text: str, width: int, align_right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if align_right else text + padding
