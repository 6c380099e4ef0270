import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import write_files

pytestmark = pytest.mark.anyio

READER = {"kind": "parameter", "name": "reader"}
FLOW = {"query_type": "data_flow"}


def list_codes(result):
    assert [note.message for note in result.diagnostics] == result["notes"]
    return [note.diagnostic.code for note in result.diagnostics]


@pytest.mark.parametrize(
    ("query", "code", "text"),
    [
        ({"query_type": "methods", "name": "tidi"}, "unmatched_filter", "Nearest: tidy"),
        ({"query_type": "methods", "name": "Title.tidy"}, "unmatched_filter", "Nearest: Titles.tidy"),
        ({"query_type": "methods", "name": "tid.*"}, "unmatched_filter", "write '/tid.*/'"),
        ({"query_type": "methods", "name": "println"}, "unmatched_filter", "That name is on 1 calls"),
        (
            {"query_type": "methods", "name": "tidy", "class": "Shelf"},
            "unmatched_filter",
            "None of the 2 methods that pass `name` has `class` 'Shelf'. They have: Titles.",
        ),
        (
            {"query_type": "methods", "annotation": "Depricated"},
            "unmatched_filter",
            "Within `annotation`: None of the",
        ),
        ({"query_type": "classes", "extends": "Furnture"}, "unmatched_filter", "Nearest: Furniture"),
        (
            {"query_type": "calls", "value": "absent"},
            "unmatched_filter",
            "Plain text in `value` is a constant",
        ),
        (
            {"query_type": "methods", "calls": ["tidy", "!trimm"]},
            "ineffective_negation",
            "The negated `calls` excludes nothing",
        ),
        (
            {"query_type": "calls", "name": "Catalogue.record"},
            "unresolved_receivers",
            "1 more calls of that name",
        ),
        (
            {"query_type": "methods", "group_by": ["name"], "count": ">50"},
            "unmatched_group_count",
            "No group has that `count`",
        ),
        ({"query_type": "methods", "limit": 2}, "more_rows", "Rows 1 to 2 of"),
        (FLOW | {"source": READER, "sink": "trim"}, "no_flows", "1 sources and 1 sinks, and no flow"),
        (FLOW | {"source": READER, "sink": "record"}, "sinks_reached", "1 of 2 sinks are reached"),
        (
            FLOW | {"source": READER, "sink": "record", "report": "pairs"},
            "sinks_checked",
            "2 sinks were checked",
        ),
        (FLOW | {"source": READER, "sink": "recrod"}, "empty_flow_selector", "The sink selects nothing"),
        (FLOW | {"source": "request", "sink": "ldap"}, "empty_preset", "The sink preset selects nothing"),
        (FLOW | {"sink": "record", "barrier": "tidi"}, "empty_flow_selector", "The barrier selects nothing"),
    ],
    ids=str,
)
async def test_a_result_has_its_diagnostic_as_a_value_and_as_text(call_tool, library, query, code, text):
    result = await call_tool(library, "structured_query", **query)
    assert text in result["notes"][list_codes(result).index(code)]


async def test_a_complete_result_has_no_notes(call_tool, library):
    result = await call_tool(library, "find_methods", name="tidy")
    assert (result["total"], list_codes(result)) == (2, [])


@pytest.fixture(scope="module")
def unknown_framework_project(tmp_path_factory):
    source = 'class App { void main(Router app) { app.get("/users", context -> context.query("id")); } }'
    return write_files(tmp_path_factory.mktemp("router"), {"App.java": source})


@pytest.mark.parametrize(
    "query",
    [
        {"query_type": "endpoints"},
        {"query_type": "methods", "called_by": {"kind": "endpoint"}},
        FLOW | {"source": {"kind": "endpoint"}, "sink": "query"},
    ],
    ids=str,
)
async def test_routes_of_an_unknown_framework_are_not_reported_as_none(
    call_tool, unknown_framework_project, query
):
    [note] = (await call_tool(unknown_framework_project, "structured_query", **query))["notes"]
    assert "No endpoints were recognised" in note
    assert "Spring" in note


@pytest.fixture(scope="module")
def mixed_framework_project(unknown_framework_project, tmp_path_factory):
    files = {
        "App.java": (unknown_framework_project / "App.java").read_text("utf-8"),
        "Orders.java": 'class Orders { @GetMapping("/orders") void list(String id) { query(id); } }',
    }
    return write_files(tmp_path_factory.mktemp("mixed"), files)


@pytest.mark.parametrize(
    "query",
    [
        {"query_type": "endpoints"},
        {"query_type": "endpoints", "route": "/users"},
        {"query_type": "calls", "inside": {"kind": "endpoint"}},
        FLOW | {"source": {"kind": "endpoint"}, "sink": "query"},
    ],
    ids=str,
)
async def test_a_result_about_endpoints_names_the_frameworks_that_it_covers(
    call_tool, mixed_framework_project, query
):
    result = await call_tool(mixed_framework_project, "structured_query", **query)
    assert "Spring" in result["notes"][list_codes(result).index("recognised_endpoints_only")]


async def test_the_overview_does_not_count_unrecognised_endpoints_as_zero(server, unknown_framework_project):
    overview = (await server.open_project(unknown_framework_project))["overview"]
    assert overview == {"files": 1, "classes": 1, "methods": 1, "endpoints": None}


async def test_an_absent_construct_is_reported_as_none(call_tool, unknown_framework_project):
    result = await call_tool(unknown_framework_project, "structured_query", query_type="catches")
    assert result["notes"] == ["The analysed code has no catches."]


async def test_an_unsupported_query_is_an_error(server, call_tool, tmp_path):
    write_files(tmp_path, {"app.py": "@app.route('/users')\ndef list_users(): pass\n"})
    assert (await server.open_project(tmp_path))["overview"]["endpoints"] is None
    for query in (
        {"query_type": "endpoints"},
        {"query_type": "methods", "called_by": {"kind": "endpoint"}},
        {"query_type": "methods", "output_columns": ["route"]},
        FLOW | {"source": "request", "sink": "xxe"},
    ):
        with pytest.raises(ToolError, match="not supported for Python") as raised:
            await call_tool(tmp_path, "structured_query", **query)
        assert raised.value.kind == "invalid"
