import random
from itertools import pairwise

import pytest

from lessmore_engine.progress import Progress
from lessmore_mcp.progress import ProgressReporter

pytestmark = pytest.mark.anyio


async def report_all(updates):
    values = []

    async def record_value(value, total, message):
        values.append(value / total)

    reporter = ProgressReporter(record_value)
    for fraction, stage in updates:
        await reporter(Progress(fraction, stage))
    return values


async def test_one_job_is_reported_unchanged_without_repeats():
    assert await report_all([(0, "a"), (0, "a"), (0.5, "b"), (1, "c")]) == [0, 0.5, 1]


async def test_a_second_job_fills_the_remaining_range():
    values = await report_all([(0.5, "import"), (0, "overlays"), (0.5, "overlays"), (1, "ready")])
    assert values == pytest.approx([0.5, 0.5005, 0.75, 1])


@pytest.mark.parametrize("seed", range(20))
async def test_values_strictly_increase_for_any_updates(seed):
    rng = random.Random(seed)
    values = await report_all(
        (rng.choice([0, 0.1, 0.95, rng.random()]), rng.choice("ab")) for _ in range(200)
    )
    assert len(values) > 10
    assert all(0 <= earlier < later <= 1 for earlier, later in pairwise(values))
