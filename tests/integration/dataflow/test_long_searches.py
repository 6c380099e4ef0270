"""Searches over a million facts: exact answers, paging, memory and timeouts."""

from functools import partial

import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import start_monitored_server, write_files
from tests.support.flow_cases import select_call

pytestmark = pytest.mark.anyio

FANOUT = 1000
MEGABYTE = 2**20
INPUT = {"kind": "parameter", "name": "input"}
QUERY = {"query_type": "data_flow", "source": INPUT, "sink": select_call("sink"), "output_columns": ["code"]}
REACHED_SINKS = ["sink(same(input))", f"sink(((Box0) copy{FANOUT}).value)"]


@pytest.fixture(scope="module")
def high_fanout_project(tmp_path_factory):
    """Each of FANOUT tainted fields passes through each of FANOUT variables."""
    lines = [
        *(f"class Box{index} {{ String value, label; }}" for index in range(FANOUT)),
        "class Main {",
        "void sink(String text) {}",
        "String same(String text) { return text; }",
        *(
            f"Object create{index}(String text) {{ Box{index} box = new Box{index}();"
            " box.value = text; return box; }"
            for index in range(FANOUT)
        ),
        "Object create(int kind, String text) {",
        *(f"if (kind == {index}) return create{index}(text);" for index in range(FANOUT)),
        "return null; }",
        "void run(int kind, String input) {",
        'sink(same("fixed"));',
        "sink(same(input));",
        "Object copy0 = create(kind, input);",
        *(f"Object copy{index + 1} = copy{index};" for index in range(FANOUT)),
        f"sink(((Box0) copy{FANOUT}).value);",
        f"sink(((Box0) copy{FANOUT}).label);",
        f"inspect(copy{FANOUT});",
        "}",
        "void inspect(Object box) {}",
        "}",
    ]
    return write_files(tmp_path_factory.mktemp("high_fanout"), {"Main.java": "\n".join(lines)})


def get_codes(rows):
    return [row["code"] for row in rows]


@pytest.mark.parametrize(
    ("options", "expected_codes"),
    [
        ({"report": "sinks"}, REACHED_SINKS),
        ({"report": "pairs"}, REACHED_SINKS),
        ({"report": "cleared"}, ['sink(same("fixed"))', f"sink(((Box0) copy{FANOUT}).label)"]),
        ({"report": "sources", "source": [INPUT, {"kind": "parameter", "name": "kind"}]}, ["String input"]),
        ({"through": select_call("same")}, REACHED_SINKS[:1]),
        ({"barrier": select_call("same")}, REACHED_SINKS[1:]),
        ({"barrier": select_call("create0")}, REACHED_SINKS[:1]),
    ],
)
async def test_the_answer_is_exact(fetch_rows, high_fanout_project, options, expected_codes):
    assert get_codes(await fetch_rows(high_fanout_project, **QUERY | options)) == expected_codes


async def test_later_pages_continue_the_first(server, high_fanout_project):
    await server.open_project(high_fanout_project)
    query = QUERY | {"project": str(high_fanout_project)}
    # The long path would otherwise end a page at the size limit.
    fetch_page = partial(server.call_tool, "structured_query", untruncated=True)
    whole = await fetch_page(query)
    first = await fetch_page(query | {"limit": 1})
    second = await fetch_page(query | {"limit": 1, "cursor": first["next_cursor"]})
    assert get_codes(whole["rows"]) == REACHED_SINKS
    assert first["rows"] + second["rows"] == whole["rows"]
    assert second["notes"] == whole["notes"]


async def test_repeated_searches_do_not_grow_the_jvm(high_fanout_project):
    async with start_monitored_server(high_fanout_project) as server:
        await server.connection.open_project(high_fanout_project)
        [query_jvm], sizes = server.find_jvms("lessmore.server"), []
        for _ in range(8):
            await server.connection.call_tool("structured_query", QUERY | {"sink": select_call("inspect")})
            sizes.append(query_jvm.memory_info().rss / MEGABYTE)
    assert sizes[-1] < max(sizes[:4]) + 200


async def test_a_timeout_is_an_error_that_keeps_the_jvm_and_later_answers(high_fanout_project):
    # The line filters exclude nothing, but make each search distinct. Each one traverses all facts.
    relations = [
        {"flows_from": INPUT | {"line": f"<{9000 + index}"}, "barrier": select_call("same")}
        for index in range(100)
    ]
    slow_query = {"query_type": "calls", "name": "inspect", "or": relations}
    async with start_monitored_server(high_fanout_project, options=["--timeout=8"]) as server:
        await server.connection.open_project(high_fanout_project)
        [query_jvm] = server.find_jvms("lessmore.server")
        with pytest.raises(ToolError, match="The flow search ran out of time") as failure:
            await server.connection.call_tool("structured_query", slow_query)
        assert failure.value.kind == "timeout"
        listing = await server.connection.fetch_all_rows("structured_query", QUERY)
        assert get_codes(listing["rows"]) == REACHED_SINKS
        assert server.find_jvms("lessmore.server") == [query_jvm]
