"""Lays out entries as aligned lines, with as many columns as the width allows."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from lessmore_client.rendering.text import render_plain
from lessmore_client.viewer.entries import Entry

# From left to right. The summary, which is the question or the step's content, takes the remaining width.
_COLUMNS = (
    "started",
    "host",
    "step",
    "task",
    "arch",
    "outcome",
    "model",
    "condition",
    "variant",
    "seed",
    "rows",
    "tokens",
    "time",
)
_NUMERIC_COLUMNS = ("seed", "rows", "tokens", "time")
_LEFT_TRUNCATED_COLUMNS = ("host", "model", "variant")
"""Narrowed first, in this order. Their values differ at the end."""
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH = 8, 40
_MIN_STEP_SUMMARY_WIDTH, _MAX_SUMMARY_WIDTH = 30, 200
_TIME_OF_DAY = slice(len("2000-01-01 "), len("2000-01-01 00:00:00"))
_GAP = "  "
_STYLE_BY_OUTCOME = {"match": "green", "ok": "green", "wrong": "yellow", "infrastructure": "blue"}


def render_outcome(outcome: str) -> Text:
    return render_plain(outcome, _STYLE_BY_OUTCOME.get(outcome, "red"))


def render_outcome_counts(entries: Sequence[Entry]) -> Text:
    counts = Counter(entry.outcome for entry in entries).most_common()
    return Text(", ").join(Text.assemble(f"{count:,} ", render_outcome(name)) for name, count in counts)


class Layout:
    def __init__(self, entries: Sequence[Entry], max_width: int) -> None:
        values_by_column = {
            name: {entry.fields[name] for entry in entries if name in entry.fields} for name in _COLUMNS
        }
        self._widths = {
            name: min(_MAX_COLUMN_WIDTH, max(len(name), *map(cell_len, values)))
            for name, values in values_by_column.items()
            if any(values)
        }
        # A step is identified by its arguments, so these take priority over the date and the host.
        self._available_width = max_width - (_MIN_STEP_SUMMARY_WIDTH if "step" in self._widths else 0)
        self._omits_date = "started" in self._widths and self._get_excess_width() > 0
        if self._omits_date:
            self._widths["started"] = _TIME_OF_DAY.stop - _TIME_OF_DAY.start
        if self._get_excess_width() > 0 and len(values_by_column["host"]) == 1:
            self._widths.pop("host", None)
        for name in filter(self._widths.__contains__, _LEFT_TRUNCATED_COLUMNS):
            self._widths[name] -= max(
                0, min(self._get_excess_width(), self._widths[name] - _MIN_COLUMN_WIDTH)
            )

    def render_header(self) -> Text:
        return Text(_GAP).join(self._fit_cell(name, Text(name, "bold")) for name in self._widths)

    def render_line(self, entry: Entry) -> Text:
        cells = [self._fit_cell(name, self._render_cell(entry, name)) for name in self._widths]
        summary = _render_field(entry, "question" if "question" in entry.fields else "said", "dim")
        return Text(_GAP).join([*cells, summary[:_MAX_SUMMARY_WIDTH]])

    def _render_cell(self, entry: Entry, name: str) -> Text:
        if name == "outcome":
            return render_outcome(entry.outcome)
        text = _render_field(entry, name)
        return text[_TIME_OF_DAY] if name == "started" and self._omits_date else text

    def _fit_cell(self, name: str, text: Text) -> Text:
        width = self._widths[name]
        if name in _LEFT_TRUNCATED_COLUMNS and text.cell_len > width:
            text = Text("…") + text[1 - width :]
        text.truncate(width, overflow="ellipsis")
        text.align("right" if name in _NUMERIC_COLUMNS else "left", width)
        return text

    def _get_excess_width(self) -> int:
        return sum(width + len(_GAP) for width in self._widths.values()) - len(_GAP) - self._available_width


def _render_field(entry: Entry, name: str, style: str = "") -> Text:
    return render_plain(" ".join(entry.fields.get(name, "").split()), style)
