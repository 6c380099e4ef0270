"""Compares an answer with the expected one. An answer is rows, a Scala value, or the agent's final text."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import batched

type Row = tuple[str, ...]
type RowSet = frozenset[Row]

# Stored results may have this mark on a flow's row. It is not a column.
_UNCONFIRMED_MARK = "unconfirmed"
_QUOTED_TEXT_OR_NUMBER = re.compile(r'"([^"]+)"|`([^`]+)`|(?<![\w.])(\d+)\b')
_NUMBER = re.compile(r"-?\d+")


def extract_rows(value: object, keys: Sequence[str]) -> list[Row]:
    """Returns the rows of an answer in their order, with each cell as text.

    An object that has all of `keys` yields their values, whatever else it contains. Any other object, and a
    tuple, is read by position. A scalar is one row, so only an empty collection is an empty answer.
    """
    return [tuple(map(_normalise_cell, _extract_cells(item, keys))) for item in _extract_items(value, keys)]


def extract_row_set(value: object, keys: Sequence[str]) -> RowSet:
    return frozenset(extract_rows(value, keys))


def compute_f1(actual: RowSet, expected: RowSet) -> float:
    """Two empty answers score 1."""
    return 2 * len(actual & expected) / (len(actual) + len(expected)) if actual or expected else 1.0


def is_relaxed_match(actual: Sequence[Row], expected: RowSet) -> bool:
    """Whether `actual` has the expected content in another format: reordered columns, a flat list, or prose.

    If the expected rows contain numbers, each number must accompany the other cells of its own row.
    """
    if not expected or frozenset(actual) == expected:
        return frozenset(actual) == expected
    cells = [cell for row in actual for cell in row]
    quoted_cells = ["".join(groups) for cell in cells for groups in _QUOTED_TEXT_OR_NUMBER.findall(cell)]
    expected_cells = {cell for row in expected for cell in row}
    if not any(map(_NUMBER.fullmatch, expected_cells)):
        return any(
            {cell for cell in candidate if not _NUMBER.fullmatch(cell)} == expected_cells
            for candidate in (cells, quoted_cells)
        )
    column_count = len(next(iter(expected)))
    return any(
        _sort_cells(batched(candidate, column_count, strict=False)) == _sort_cells(expected)
        for candidate in (cells, quoted_cells)
    )


def is_exact_match(query: str, gold_queries: Sequence[str]) -> bool:
    return _normalise_cell(query) in map(_normalise_cell, gold_queries)


def _extract_items(value: object, keys: Sequence[str]) -> Sequence[object]:
    if isinstance(value, str) and value.startswith("["):  # The output of Joern's `toJson`.
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, Mapping) and _get_named_cells(value, keys) is None:  # Such as counts by name.
        return list(value.items())
    if not isinstance(value, list | tuple):
        return [value]
    is_one_row = len(value) == len(keys) > 1 and not any(
        isinstance(item, Mapping | list | tuple) for item in value
    )
    return [value] if is_one_row else list(value)


def _extract_cells(item: object, keys: Sequence[str]) -> Sequence[object]:
    if isinstance(item, Mapping):
        return _get_named_cells(item, keys) or [
            cell for name, cell in item.items() if name != _UNCONFIRMED_MARK
        ]
    return item if isinstance(item, list | tuple) else [item]


def _get_named_cells(item: Mapping[str, object], keys: Sequence[str]) -> list[object] | None:
    """A flow's row has the sink's columns at the top level, with or without the prefix `sink.`."""
    columns = {f"sink.{name}": cell for name, cell in item.items()}
    for name, cell in item.items():
        if isinstance(cell, Mapping):
            columns |= {f"{name}.{inner_name}": inner_cell for inner_name, inner_cell in cell.items()}
    columns |= {name.removeprefix("sink."): cell for name, cell in item.items()} | dict(item)
    return [columns[key] for key in keys] if all(key in columns for key in keys) else None


def _normalise_cell(value: object) -> str:
    return " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())


def _sort_cells(rows: Iterable[Row]) -> set[Row]:
    return {tuple(sorted(row)) for row in rows}
