"""A filter uses an index, and its negation scans every element. Together they must match each once."""

import random
import re

import pytest

from lessmore_ir.syntax.fields import FILTERS
from lessmore_ir.syntax.kinds import KINDS
from tests.support.paths import REPOSITORY_ROOT

pytestmark = pytest.mark.anyio

CASES_DIRECTORY = REPOSITORY_ROOT / "tests" / "fixtures" / "cases"
FILTER_BY_COLUMN = {"fullName": "name"} | {name: name for name in ["name", "method", "class", "type", "file"]}


def build_patterns(value):
    suffix = ".".join(value.split(".")[-2:])
    return [value, suffix, f"{value[:3]}*", f"*{value[-3:]}", f"*.{suffix}", f"/{re.escape(suffix)}/i"]


@pytest.mark.parametrize("language", ["java", "c", "python"])
async def test_a_filter_and_its_negation_partition_the_elements(call_tool, fetch_rows, language):
    rng, project, partition_count = random.Random(language), CASES_DIRECTORY / language, 0

    async def count_rows(**query):
        return (await call_tool(project, "structured_query", limit=1, **query))["total"]

    for kind in ["method", "call", "class", "parameter", "variable", "assignment", "reference"]:
        query_type = KINDS[kind].query_type
        rows = await fetch_rows(project, query_type=query_type, output_columns=list(FILTER_BY_COLUMN))
        for column, name in FILTER_BY_COLUMN.items():
            values = sorted({row[column] for row in rows if row[column] and kind in FILTERS[name].kinds})
            for value in rng.sample(values, min(len(values), 3)):
                for pattern in build_patterns(value):
                    match_count = await count_rows(query_type=query_type, **{name: pattern})
                    complement_count = await count_rows(query_type=query_type, **{name: f"!{pattern}"})
                    assert match_count + complement_count == len(rows), (kind, name, pattern)
                    partition_count += bool(match_count and complement_count)
    assert partition_count > 100
