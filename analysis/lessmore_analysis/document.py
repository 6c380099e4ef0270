"""A report, independent of its output format. Its strings are plain text, which each format escapes."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple

from lessmore_analysis.statistics import Estimate, FiveNumberSummary


class Number(NamedTuple):
    """CSV and JSON use `value`; the other formats use `text`."""

    value: float
    text: str


type Value = str | Number | None


@dataclass(frozen=True)
class Group[Row]:
    label: str
    rows: list[Row]
    from_paper: bool = False

    @property
    def source(self) -> str:
        return "paper" if self.from_paper else "measured"


@dataclass(frozen=True)
class Table:
    name: str
    """Its file name, and its value for `--only`."""
    title: str
    note: str
    columns: list[str]
    groups: list[Group[list[Value]]]
    side_by_side: bool = False
    """Whether its groups are long and narrow enough to be laid out in columns."""

    @property
    def numeric_columns(self) -> list[bool]:
        rows = [row for group in self.groups for row in group.rows]
        return [not any(isinstance(row[index], str) for row in rows) for index in range(len(self.columns))]


class Mark(NamedTuple):
    """A bar, a bar with an interval, or a box plot."""

    architecture: str
    label: str
    data: float | Estimate | FiveNumberSummary
    text: str
    is_secondary: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    note: str
    ticks: list[Number]
    """The axis runs from the first to the last."""
    groups: list[Group[Mark]]
    is_logarithmic: bool = False

    def scale(self, value: float) -> float:
        """Maps `value` to its position on the axis, from 0 to 1."""
        start, end = self.ticks[0].value, self.ticks[-1].value
        return log(value / start, end / start) if self.is_logarithmic else (value - start) / (end - start)


@dataclass(frozen=True)
class Report:
    title: str
    paragraphs: list[str]
    blocks: list[Table | Figure]


def get_text(value: Value) -> str:
    return value.text if isinstance(value, Number) else value or ""


def format_number(value: float | None, decimals: int = 0) -> Number | None:
    return None if value is None else Number(value, f"{value:,.{decimals}f}")


def format_percentage(rate: float | None) -> Number | None:
    return None if rate is None else format_number(100 * rate, 1)
