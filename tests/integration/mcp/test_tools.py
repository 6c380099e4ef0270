import json
from functools import partial

import pytest

from lessmore_client.errors import ToolError
from lessmore_ir.schema.reference import load_examples

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def call_on_shop(call_tool, shop):
    return partial(call_tool, shop)


def list_locations(result):
    return [(row["class"], row.get("method", row["name"])) for row in result["rows"]]


async def test_open_project_gives_an_overview(server, shop):
    project = await server.open_project(shop)
    assert project["overview"]["files"] == len(list(shop.rglob("*.java")))
    assert project["overview"]["endpoints"] == 13
    assert project["unparsed"] == []
    assert project["presets"]["sql"]["cwe"] == 89


async def test_find_methods_and_find_calls_apply_their_filters(call_on_shop):
    assert list_locations(await call_on_shop("find_methods", annotation="@Transactional")) == [
        ("OrderService", "processOrder")
    ]
    assert list_locations(await call_on_shop("find_calls", name="execute", method="add*")) == [
        ("JdbcOrders", "addItem"),
        ("JdbcOrders", "addNote"),
    ]


async def test_a_flows_path_matches_the_source(call_on_shop, shop):
    (row,) = (await call_on_shop("trace_data_flow", source="request", sink="execute", barrier="escapeSql"))[
        "rows"
    ]
    assert (row["method"], row["source"]["name"], row["source"]["method"]) == ("addNote", "note", "place")
    assert list(dict.fromkeys(step["method"] for step in row["path"])) == ["place", "processOrder", "addNote"]
    for step in row["path"]:
        assert step["code"] in (shop / step["file"]).read_text().splitlines()[step["lineNumber"] - 1]


async def test_find_reachable_by_returns_the_sources(call_on_shop):
    result = await call_on_shop("find_reachable_by", sink="exec")
    assert {(row["kind"], row["code"]) for row in result["rows"]} == {
        ("field", "String RESTART"),
        ("literal", '"systemctl restart shop"'),
    }


@pytest.mark.parametrize("query", load_examples().values(), ids=load_examples())
async def test_every_example_of_the_reference_returns_rows(call_on_shop, query):
    assert (await call_on_shop("structured_query", **query))["rows"]


async def test_every_example_in_the_tool_list_is_valid(server, call_on_shop):
    description = (await server.client.list_tools()).tools[0].description
    queries = [json.loads(line) for line in description.splitlines() if line.startswith("{")]
    assert queries
    for query in queries:
        assert "cpgql" in await call_on_shop("structured_query", **query)


async def test_pages_concatenate_and_state_that_more_follow(call_on_shop, fetch_rows, shop):
    expected_rows = await fetch_rows(shop, query_type="calls", name="*")
    page, rows = {"next_cursor": None}, []
    while not rows or page["next_cursor"]:
        page = await call_on_shop("find_calls", name="*", limit=7, cursor=page["next_cursor"])
        rows += page["rows"]
        assert bool(page["notes"]) == bool(page["next_cursor"])
    assert rows == expected_rows
    assert len(rows) == page["total"]


async def test_a_default_page_stays_small(call_on_shop):
    page = await call_on_shop(
        "structured_query", query_type="data_flow", sink={"kind": "call"}, report="pairs"
    )
    assert len(json.dumps(page, separators=(",", ":"), ensure_ascii=False)) < 20_000
    assert 0 < len(page["rows"]) < 100 < page["total"]


async def test_raw_rows_are_objects(call_on_shop):
    result = await call_on_shop("run_custom_query", query='cpg.method.nameExact("escapeSql").name')
    assert result["rows"] == [{"value": "escapeSql"}]


async def test_read_source_gives_a_method_with_its_annotations(call_on_shop, shop):
    (source,) = (await call_on_shop("read_source", method="OrderService.processOrder"))["sources"]
    lines = (shop / source["file"]).read_text().splitlines()
    assert source["text"].split("\n") == lines[source["start_line"] - 1 : source["end_line"]]
    assert source["text"].split()[0] == "@Transactional"
    assert source["text"].endswith("addNote(note);\n    }")


async def test_read_source_finds_a_file_by_the_end_of_its_path(call_on_shop):
    (source,) = (await call_on_shop("read_source", file="Sql.java", start_line=1, end_line=1))["sources"]
    assert source["text"] == "package shop;"


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("find_calls", {"nmae": "a"}, "Did you mean 'name'"),
        ("find_calls", {"limit": 0}, "limit"),
        ("find_calls", {"cursor": "2"}, "pass the `next_cursor`"),
        ("find_calls", {"name": "/(/"}, "Unclosed group"),
        ("trace_data_flow", {"source": "a"}, "sink: Field required"),
        ("read_source", {"method": "a", "start_line": 1}, "cannot be combined"),
        ("read_source", {}, "Expected `method`"),
        ("read_source", {"method": "procesOrder"}, "Nearest: processOrder"),
        ("read_source", {"file": "Sqll.java"}, "Sql.java"),
        ("read_source", {"file": "Sql.java", "start_line": 999}, "lines"),
    ],
    ids=str,
)
async def test_an_invalid_call_gets_advice(call_on_shop, tool, arguments, advice):
    with pytest.raises(ToolError, match=advice) as raised:
        await call_on_shop(tool, **arguments)
    assert raised.value.kind == "invalid"


async def test_a_cursor_of_another_query_is_refused(call_on_shop):
    cursor = (await call_on_shop("find_calls", limit=1))["next_cursor"]
    with pytest.raises(ToolError, match="another query"):
        await call_on_shop("find_methods", cursor=cursor)


async def test_an_unknown_language_is_rejected(server, shop):
    with pytest.raises(ToolError, match="Did you mean 'java'"):
        await server.open_project(shop, "jaav")
