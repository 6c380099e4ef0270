"""Compares the solver with an interpreter, on generated programs.

LESSMORE_TEST_PROGRAM_SEEDS sets the number of programs.
"""

import os
import re
from typing import NamedTuple

import pytest

from tests.support.flow_cases import DEFAULT_FLOW_QUERY
from tests.support.flow_projects import write_generated_programs
from tests.support.generated_programs.runtime import MAX_SHARING_COST, UNMARKED

pytestmark = pytest.mark.anyio

SEED_COUNT = int(os.environ.get("LESSMORE_TEST_PROGRAM_SEEDS", "100"))


class Comparison(NamedTuple):
    """Sets of (package, sink id)."""

    marked: set
    """The sinks that received a marked value, by a flow within the solver's limits."""
    unmarked: set
    """The sinks that were executed, and never received one."""
    reported: set


@pytest.fixture(scope="module")
async def comparison(fetch_rows, tmp_path_factory):
    project = tmp_path_factory.mktemp("generated_programs")
    texts_by_sink = {
        (program.package, sink_id): text
        for program in write_generated_programs(project, range(SEED_COUNT))
        for sink_id, text in program.observe_sinks().items()
    }
    rows = await fetch_rows(project, **DEFAULT_FLOW_QUERY, output_columns=["file", "code"])
    return Comparison(
        marked={sink for sink, text in texts_by_sink.items() if text.sharing_cost <= MAX_SHARING_COST},
        unmarked={sink for sink, text in texts_by_sink.items() if text == UNMARKED},
        reported={(row["file"].partition("/")[0], int(re.search(r"\d+", row["code"])[0])) for row in rows},
    )


async def test_the_programs_have_many_flows_and_many_non_flows(comparison):
    assert len(comparison.marked) > 2 * SEED_COUNT
    assert len(comparison.unmarked) > 2 * SEED_COUNT


async def test_every_observed_flow_is_reported(comparison):
    assert sorted(comparison.marked - comparison.reported) == []


async def test_most_non_flows_are_not_reported(comparison):
    """The rate, which `pytest -s` shows, is an upper bound: the runs do not take every possible path."""
    false_alarm_count, unmarked_count = (
        len(comparison.unmarked & comparison.reported),
        len(comparison.unmarked),
    )
    print(f"{len(comparison.marked)} flows; {false_alarm_count} of {unmarked_count} non-flows are reported")
    assert false_alarm_count / unmarked_count < 0.25
