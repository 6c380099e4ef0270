"""The flows of a union of sources, or of sinks, are the union of their flows.

LESSMORE_TEST_QUERY_SEEDS sets the number of random query sets for each project.
"""

import os
import random

import pytest

from tests.support.flow_cases import CASES_DIRECTORY
from tests.support.flow_projects import copy_jsoup, write_tightly_coupled_project

pytestmark = pytest.mark.anyio

SEED_COUNT = int(os.environ.get("LESSMORE_TEST_QUERY_SEEDS", "1"))
SAMPLE_SIZE = 12
COLUMNS = ["file", "lineNumber", "code"]


@pytest.fixture(scope="module", params=["java", "c", "python", "tightly_coupled", "jsoup"])
def project(request, tmp_path_factory):
    match request.param:
        case "jsoup":
            return copy_jsoup(tmp_path_factory.mktemp("jsoup"))
        case "tightly_coupled":
            return write_tightly_coupled_project(tmp_path_factory.mktemp("tightly_coupled"))
        case language:
            return CASES_DIRECTORY / language


def select_line(kind, element):
    return {"kind": kind, "file": element["file"], "line": element["lineNumber"]}


def identify_row(row, report):
    """Unless the report is `pairs`, the other end of a row is the nearest one, which a union may change."""
    ends = [row, row["source"]] if report == "pairs" else [row]
    return tuple(end.get(column) for end in ends for column in COLUMNS)


@pytest.mark.parametrize("seed", range(SEED_COUNT))
async def test_flows_distribute_over_unions(fetch_rows, project, seed):
    async def fetch_flows(**query):
        return await fetch_rows(project, query_type="data_flow", output_columns=COLUMNS, **query)

    async def fetch_identities(**query):
        return {identify_row(row, query["report"]) for row in await fetch_flows(**query)}

    def draw_selectors(kinds, elements):
        sample = generator.sample(elements, min(SAMPLE_SIZE, len(elements)))
        return [select_line(kind, element) for element in sample for kind in kinds]

    generator = random.Random(seed)
    parameters = await fetch_rows(project, query_type="parameters", output_columns=COLUMNS)
    calls = await fetch_rows(project, query_type="calls", name=["source", "get*"], output_columns=COLUMNS)
    sources = draw_selectors(["parameter"], parameters), draw_selectors(["call"], calls)
    # Uniformly drawn sinks, barriers and waypoints would rarely be on any flow.
    flows = await fetch_flows(source=[*sources[0], *sources[1]], sink={"kind": "call"})
    sink_flows = generator.sample(flows, min(2 * SAMPLE_SIZE, len(flows)))
    sinks = draw_selectors(["call"], sink_flows[::2]), draw_selectors(["call"], sink_flows[1::2])
    steps = [step for flow in sink_flows for step in flow["path"][1:-1]]
    barriers, waypoints = (draw_selectors(["call", "parameter"], steps) for _ in range(2))
    ends = {"source": [*sources[0], *sources[1]], "sink": [*sinks[0], *sinks[1]]}

    pair_counts = []
    for options in [{}, {"barrier": barriers}, {"through": waypoints}]:
        for report in ["sinks", "sources", "pairs"]:
            query = ends | options | {"report": report}
            union = await fetch_identities(**query)
            for role, halves in [("source", sources), ("sink", sinks)]:
                first, second = [await fetch_identities(**query | {role: half}) for half in halves]
                assert union == first | second, (role, query)
        pair_counts.append(len(union))
    assert all(0 < restricted_count < pair_counts[0] for restricted_count in pair_counts[1:]), pair_counts
