"""No answer depends on earlier queries, or on a query's other sources."""

import pytest

from lessmore_client.connection.session import connect
from tests.support.flow_cases import get_locations, read_marks, select_call
from tests.support.flow_projects import write_tightly_coupled_project

pytestmark = pytest.mark.anyio

ALL_PARAMETERS = {"kind": "parameter", "file": "coupled/*"}
PROBE_INPUT = {"kind": "parameter", "name": "probeInput"}
SOURCES = [
    {"kind": "parameter", "name": "input", "method": "handle", "class": "Node7"},
    {"kind": "parameter", "name": "comment", "class": ["Node3", "Node21"]},
    {"kind": "parameter", "name": "session", "method": "link", "class": "Node12"},
    {"kind": "parameter", "name": ["input", "comment"], "method": "handle"},
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_tightly_coupled_project(tmp_path_factory.mktemp("tightly_coupled"))


async def test_rows_and_paths_do_not_depend_on_the_order_of_queries(project):
    options = [{"report": "sinks"}, {"report": "sources"}, {"barrier": select_call("format")}]
    queries = [{"source": source, **option} for source in SOURCES for option in options]
    queries += [{"source": SOURCES[1], "report": "pairs"}, {"source": ALL_PARAMETERS}]

    async def run_in_new_server(ordered_queries):
        async with connect([project], "--timeout=600") as connection:
            await connection.open_project(project)
            flow_query = {"query_type": "data_flow", "sink": select_call("sink")}
            return [
                (await connection.fetch_all_rows("structured_query", flow_query | query))["rows"]
                for query in ordered_queries
            ]

    expected = await run_in_new_server(queries)
    assert sum(map(bool, expected)) > len(queries) * 2 / 3
    assert (await run_in_new_server(queries[::-1]))[::-1] == expected


@pytest.mark.parametrize("source", SOURCES)
async def test_not_flows_from_is_the_complement(fetch_rows, project, source):
    async def fetch_sinks(**filters):
        return get_locations(await fetch_rows(project, query_type="calls", name="sink", **filters))

    reached = await fetch_sinks(flows_from=source)
    cleared = await fetch_sinks(**{"not": {"flows_from": source}})
    assert reached
    assert cleared
    assert cleared == await fetch_sinks() - reached
    for report, expected in [("sinks", reached), ("cleared", cleared)]:
        query = {"query_type": "data_flow", "source": source, "sink": select_call("sink"), "report": report}
        assert get_locations(await fetch_rows(project, **query)) == expected


@pytest.mark.parametrize(
    "sources", [[PROBE_INPUT], [ALL_PARAMETERS, PROBE_INPUT]], ids=["alone", "with_others"]
)
async def test_unrelated_sources_change_no_verdict(fetch_rows, project, sources):
    async def fetch_sinks(**filters):
        return get_locations(await fetch_rows(project, query_type="calls", name="probeSink", **filters))

    marks = read_marks(project)
    assert await fetch_sinks(flows_from=sources) == {line for line in marks if marks[line]}
    assert await fetch_sinks(**{"not": {"flows_from": sources}}) == {
        line for line in marks if not marks[line]
    }
