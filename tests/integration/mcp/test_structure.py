"""Structural queries on a small project. The expected rows were derived from its source."""

import json

import pytest

from tests.support.paths import FIXTURES_DIRECTORY

pytestmark = pytest.mark.anyio

CASES_PATH = FIXTURES_DIRECTORY / "mcp" / "structure.jsonl"
# Each line holds a query type, its filters, the columns, and the rows in order.
CASES = [json.loads(line) for line in CASES_PATH.read_text("utf-8").splitlines()]


@pytest.mark.parametrize(("query_type", "filters", "columns", "expected"), CASES, ids=str)
async def test_a_query_returns_the_expected_rows(fetch_rows, library, query_type, filters, columns, expected):
    rows = await fetch_rows(library, query_type=query_type, output_columns=columns.split(), **filters)
    cells = [list(row.values()) for row in rows]
    assert [row if len(row) > 1 else row[0] for row in cells] == expected


async def test_groups_are_counted_filtered_and_ordered(fetch_rows, library):
    rows = await fetch_rows(
        library, query_type="methods", group_by=["name"], count=">1", order_by=["-count", "name"]
    )
    assert [tuple(row.values()) for row in rows] == [
        ("<init>", 4),
        ("matches", 3),
        ("dust", 2),
        ("has", 2),
        ("tidy", 2),
    ]


async def test_distinct_returns_each_enclosing_class_once(fetch_rows, library):
    rows = await fetch_rows(library, query_type="calls", name="tidy", output_columns=["class"], distinct=True)
    assert rows == [{"class": "Shelf"}, {"class": "Wood"}, {"class": "Titles"}]
