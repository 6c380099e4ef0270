"""No result exceeds the size limit, and whatever does not fit is on a later page or is stated as elided."""

import json

import pytest

from lessmore_client.errors import ToolError
from lessmore_ir.diagnostics import ElidedValues, TruncatedSource

pytestmark = pytest.mark.anyio

MAX_CHARACTERS = 20_000
CHAIN_LENGTH = 1000
CHAIN_FLOW = {"source": {"kind": "call", "name": "read"}, "sink": "write"}
LONG_TEXT = "x" * 30_000


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("chain")
    methods = "".join(
        f"  void step{index}(String s) {{ step{index + 1}(s); }}\n" for index in range(CHAIN_LENGTH)
    )
    (directory / "Chain.java").write_text(
        f"abstract class Chain {{\n  abstract String read();\n  abstract void write(String s);\n"
        f"  void start() {{ step0(read()); write(read()); }}\n{methods}"
        f"  void step{CHAIN_LENGTH}(String s) {{ write(s); }}\n}}\n"
    )
    (directory / "Minified.java").write_text(f'class Minified {{ String text = "{LONG_TEXT}";\n}}\n')
    return directory


@pytest.fixture
def call_within_limit(call_tool, project):
    async def call(tool, **arguments):
        result = await call_tool(project, tool, **arguments)
        assert len(json.dumps(result, separators=(",", ":"), ensure_ascii=False)) < MAX_CHARACTERS
        return result

    return call


async def fetch_pages(call, tool, **arguments):
    pages = [await call(tool, **arguments)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await call(tool, **arguments, cursor=cursor))
    return pages


def list_elided_slices(result):
    return [
        item
        for note in result.diagnostics
        if isinstance(note.diagnostic, ElidedValues)
        for item in note.diagnostic.slices
    ]


async def test_a_long_path_keeps_both_ends_and_states_the_elided_steps(
    call_within_limit, fetch_rows, project
):
    short_row, long_row = await fetch_rows(project, query_type="data_flow", **CHAIN_FLOW)
    assert len(long_row["path"]) > CHAIN_LENGTH

    first_page, second_page = await fetch_pages(call_within_limit, "trace_data_flow", **CHAIN_FLOW)
    assert (first_page["rows"], list_elided_slices(first_page)) == ([short_row], [])
    [elided_slice] = list_elided_slices(second_page)
    start, end = map(int, elided_slice.removeprefix("rows[0].path[").removesuffix("]").split(":"))
    assert 0 < start < end < len(long_row["path"])
    assert second_page["rows"] == [long_row | {"path": long_row["path"][:start] + long_row["path"][end:]}]
    assert elided_slice in second_page["notes"][-1]


@pytest.mark.parametrize("limit", [None, 100, 101, 1000, 10**6])
async def test_every_row_is_reachable_whatever_the_limit(call_within_limit, fetch_rows, project, limit):
    query = {
        "query_type": "calls",
        "output_columns": [
            "code",
            "fullName",
            "signature",
            "method",
            "class",
            "file",
            "lineNumber",
            "arguments",
            "receiver",
            "modifiers",
            "type",
        ],
    }
    pages = await fetch_pages(call_within_limit, "structured_query", **query, limit=limit)
    assert [row for page in pages for row in page["rows"]] == await fetch_rows(project, **query)
    assert len(pages[0]["rows"]) < 100
    assert not any(map(list_elided_slices, pages))


async def test_an_untruncated_request_gets_a_thousand_rows_a_page(server, project):
    arguments = {"project": str(project), "limit": 1000}
    assert len((await server.call_tool("find_calls", arguments, untruncated=True))["rows"]) == 1000


async def test_a_long_cpgql_is_elided_and_no_row_is_lost(call_within_limit, fetch_rows, project):
    names = ["step1*", LONG_TEXT]
    pages = await fetch_pages(call_within_limit, "find_methods", name=names)
    assert [row for page in pages for row in page["rows"]] == await fetch_rows(
        project, query_type="methods", name=names
    )
    assert [item.partition("[")[0] for item in list_elided_slices(pages[0])] == ["cpgql"]


async def test_read_source_continues_at_the_stated_line(call_within_limit, project):
    texts, start_line = [], 1
    while start_line:
        result = await call_within_limit("read_source", file="Chain.java", start_line=start_line)
        texts.append(result["sources"][0]["text"])
        start_line = result.diagnostics and result.diagnostics[0].diagnostic.next_line
    assert len(texts) > 1
    assert "\n".join(texts) + "\n" == (project / "Chain.java").read_text()


async def test_read_source_counts_the_omitted_methods(call_within_limit):
    result = await call_within_limit("read_source", method="step*")
    [(diagnostic, _)] = result.diagnostics
    assert isinstance(diagnostic, TruncatedSource)
    assert len(result["sources"]) + diagnostic.omitted_method_count == CHAIN_LENGTH + 1


async def test_read_source_states_that_a_long_line_is_elided(call_within_limit):
    result = await call_within_limit("read_source", file="Minified.java")
    assert [item.rpartition("[")[0] for item in list_elided_slices(result)] == ["sources[0].text"]
    assert result.diagnostics[0].diagnostic == TruncatedSource("Minified.java", 2, 0)


async def test_a_long_raw_value_is_elided_for_a_host_and_whole_for_a_program(call_tool, server, library):
    query = "(1 to 10000).toList"
    result = await call_tool(library, "run_cpgql", query=query)
    assert len(json.dumps(result, separators=(",", ":"))) < MAX_CHARACTERS
    assert len(list_elided_slices(result)) == 1
    arguments = {"project": str(library), "query": query}
    assert len((await server.call_tool("run_cpgql", arguments, untruncated=True))["value"]) == 10_000


@pytest.mark.parametrize("tool", ["run_cpgql", "run_custom_query"])
async def test_a_program_is_refused_a_value_over_a_million_characters(server, library, tool):
    with pytest.raises(ToolError, match="over the limit of 1,000,000"):
        await server.call_tool(tool, {"project": str(library), "query": '"x" * 1100000'}, untruncated=True)
