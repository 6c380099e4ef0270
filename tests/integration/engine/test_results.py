import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import write_files

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def run_raw_query(server, tmp_path_factory):
    root = write_files(
        tmp_path_factory.mktemp("results"), {"A.java": "class A {\n void f(String s) { g(s); } }"}
    )
    await server.open_project(root)
    return lambda query, tool="run_cpgql": server.call_tool(tool, {"project": str(root), "query": query})


async def test_values_keep_their_shape(run_raw_query):
    query = (
        'Map("all" -> (1, 2.5, Some("é"), None, Array(true), Map(1 -> Set(\'c\')), Long.MaxValue, 0.0 / 0))'
    )
    expected = [1, 2.5, "é", None, [True], {"1": ["c"]}, "9223372036854775807", "NaN"]
    assert (await run_raw_query(query))["value"] == {"all": expected}


async def test_a_node_is_its_properties_and_file_but_no_id(run_raw_query):
    [row] = (await run_raw_query('cpg.call.name("g")', "run_custom_query"))["rows"]
    assert {"label": "CALL", "name": "g", "lineNumber": 2, "file": "A.java"}.items() <= row.items()
    assert "id" not in row


@pytest.mark.parametrize(
    ("query", "tool", "expected_message"),
    [
        ("Iterator.from(0)", "run_custom_query", "more than 10,000,000 rows"),
        ('Iterator.continually("x" * 1000)', "run_cpgql", "more than 50,000,000 characters"),
        ("1" + " " * 200_000, "run_cpgql", "the limit is 200,000"),
        ("def f(n: Int): Int = f(n) + 1; f(0)", "run_cpgql", "recursed too deeply"),
        ('cpg.method("absent").head', "run_cpgql", "NoSuchElementException"),
    ],
    ids=["rows", "characters", "query", "recursion", "exception"],
)
async def test_a_query_that_exceeds_a_limit_or_throws_is_an_error(
    run_raw_query, query, tool, expected_message
):
    with pytest.raises(ToolError, match=expected_message):
        await run_raw_query(query, tool)
