"""Renders a table, or the trials themselves, as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

from lessmore_analysis.document import Number, Table
from lessmore_analysis.observations import Observation

_FORMULA_PREFIXES = ("=", "+", "-", "@")
_TRIAL_COLUMNS = [field.name for field in fields(Observation)]
_TRIAL_SORT_KEY = attrgetter(
    "model", "architecture", "condition", "temperature", "variant", "seed", "suite", "task"
)


def render_table_csv(table: Table) -> str:
    rows = ([group.source, group.label, *row] for group in table.groups for row in group.rows)
    return _render_csv(["Source", "Setup", *table.columns], rows)


def render_trials_csv(trials: Sequence[Observation]) -> str:
    return _render_csv(_TRIAL_COLUMNS, map(attrgetter(*_TRIAL_COLUMNS), sorted(trials, key=_TRIAL_SORT_KEY)))


def _render_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_convert_field, row) for row in (header, *rows))
    return buffer.getvalue()


def _convert_field(value: object) -> object:
    match value:
        case Number():
            return round(value.value, 6)
        case list():
            return json.dumps(value, ensure_ascii=False)
        case str() if value.lstrip().startswith(_FORMULA_PREFIXES):
            return f"'{value}"  # A spreadsheet would otherwise evaluate it as a formula.
    return value
