"""Renders a report as Markdown."""

import re
from collections.abc import Iterable, Iterator

from lessmore_analysis.document import Figure, Group, Report, Table, get_text
from lessmore_analysis.formats.drawing import draw_with_characters

# Includes the characters that start a link, a mention, an emoji or a formula on GitHub.
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>|&~$@#!]|:(?=\S)|(?<=www)\.")
_BAR_WIDTH = 30


def render_markdown(report: Report, with_images: bool = False) -> str:
    """With `with_images`, each figure links to its SVG file. Otherwise it is drawn with block characters."""
    parts = [f"# {report.title}", *map(_escape, report.paragraphs)]
    for block in report.blocks:
        parts += [f"## {block.title}", block.note]
        if isinstance(block, Table):
            parts.append("\n".join(_render_table(block)))
        else:
            parts.append(
                f"![{block.title}]({block.name}.svg)" if with_images else "\n".join(_render_figure(block))
            )
    return "\n\n".join(parts) + "\n"


def _render_table(table: Table) -> Iterator[str]:
    yield _render_row(["Setup", *map(_escape, table.columns)])
    yield _render_row(["---", *("--:" if is_numeric else "---" for is_numeric in table.numeric_columns)])
    for group in table.groups:
        yield from _render_group(group, ([_escape(get_text(value)) for value in row] for row in group.rows))


def _render_figure(figure: Figure) -> Iterator[str]:
    yield _render_row(["Setup", "", f"{figure.ticks[0].text} to {figure.ticks[-1].text}", ""])
    yield _render_row(["---"] * 4)
    for group in figure.groups:
        rows = (
            [_escape(mark.label), f"`{draw_with_characters(mark, figure, _BAR_WIDTH)}`", _escape(mark.text)]
            for mark in group.rows
        )
        yield from _render_group(group, rows)


def _render_group[Row](group: Group[Row], rows: Iterable[list[str]]) -> Iterator[str]:
    label = f"*{_escape(group.label)}*" if group.from_paper else _escape(group.label)
    return (_render_row(["" if index else label, *row]) for index, row in enumerate(rows))


def _render_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _escape(text: str) -> str:
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", " ".join(text.split()))
