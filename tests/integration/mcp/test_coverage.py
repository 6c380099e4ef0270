"""A result mentions the files that were not fully analysed briefly, and only if they may affect it."""

import pytest

from lessmore_client.errors import ToolError
from lessmore_ir.diagnostics import AssumedEncoding, IncompleteCoverage, UnparsedFiles
from tests.engine_support import write_files

pytestmark = pytest.mark.anyio

BROKEN_FILES = {f"broken/B{index}.java": f"class B{index} {{ void lost{index}( }}" for index in range(8)}
VALID_FILES = {"app/A.java": "class A { void first() { second(); } void second() {} }"}


def find_diagnostics(result, diagnostic_class):
    return [note.diagnostic for note in result.diagnostics if isinstance(note.diagnostic, diagnostic_class)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("unparsed"), BROKEN_FILES | VALID_FILES)


async def test_open_project_lists_every_unparsed_file(server, project):
    result = await server.open_project(project)
    assert result["unparsed"] == list(BROKEN_FILES)
    assert find_diagnostics(result, UnparsedFiles) == [UnparsedFiles(list(BROKEN_FILES))]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"query_type": "methods", "name": "first"}, []),
        ({"query_type": "calls", "name": ["sec*", "third"]}, []),
        ({"query_type": "methods", "file": "app/*", "modifiers": "!static"}, []),
        ({"query_type": "methods", "name": "lost3"}, [IncompleteCoverage(1, ["broken/B3.java"])]),
        ({"query_type": "methods", "file": "B2.java"}, [IncompleteCoverage(1, ["broken/B2.java"])]),
        ({"query_type": "methods"}, [IncompleteCoverage(8, [])]),
        ({"query_type": "methods", "name": "!first"}, [IncompleteCoverage(8, [])]),
        ({"query_type": "methods", "name": "/l.st3/"}, [IncompleteCoverage(8, [])]),
        ({"query_type": "methods", "name": "<init>"}, [IncompleteCoverage(8, [])]),
        ({"query_type": "methods", "file": "A.java", "called_by": "!*"}, [IncompleteCoverage(8, [])]),
        ({"query_type": "calls", "name": "A.second"}, [IncompleteCoverage(8, [])]),
        ({"query_type": "data_flow", "sink": "second"}, [IncompleteCoverage(8, [])]),
    ],
    ids=str,
)
async def test_a_result_mentions_only_the_files_that_may_affect_it(call_tool, project, query, expected):
    result = await call_tool(project, "structured_query", **query)
    assert find_diagnostics(result, IncompleteCoverage) == expected
    assert not find_diagnostics(result, UnparsedFiles)


async def test_the_note_is_brief(call_tool, project):
    assert (await call_tool(project, "find_methods"))["notes"] == [
        "May be incomplete. Not fully analysed (see open_project): 8 files."
    ]


async def test_read_source_names_the_file_that_may_hold_a_missing_method(call_tool, project):
    with pytest.raises(ToolError, match=r"Not fully analysed.*broken/B3\.java"):
        await call_tool(project, "read_source", method="lost3")


async def test_a_name_that_a_macro_may_produce_does_not_rule_out_a_file(call_tool, tmp_path):
    files = {
        "test.h": "#define TEST(name) int run_##name()\n",
        "a.c": '#include "test.h"\nint f() { ( ; }\nTEST(a) {}',
    }
    result = await call_tool(write_files(tmp_path, files), "find_methods", name="run_a")
    assert find_diagnostics(result, IncompleteCoverage) == [IncompleteCoverage(1, ["a.c"])]


async def test_other_languages_are_counted_unless_the_query_excludes_them(server, call_tool, tmp_path):
    write_files(tmp_path, VALID_FILES | {"B.java": "class B {}", "tool.py": "", "C.kt": "", "D.kt": ""})
    assert (await server.open_project(tmp_path))["languages"] == {"java": 2, "python": 1}
    result = await call_tool(tmp_path, "find_calls", name="second")
    assert find_diagnostics(result, IncompleteCoverage) == [IncompleteCoverage(0, [], 3)]
    assert (await call_tool(tmp_path, "find_calls", file="A.java"))["notes"] == []


async def test_an_assumed_encoding_is_mentioned_for_its_own_rows_and_for_non_ascii_queries(
    call_tool, tmp_path
):
    write_files(
        tmp_path, VALID_FILES | {"B.java": 'class B { void third() { log("café"); } }'.encode("cp1252")}
    )
    for name, expected_files in (("first", []), ("third", [["B.java"]]), ("größe", [["B.java"]])):
        result = await call_tool(tmp_path, "find_methods", name=name)
        assert [
            diagnostic.files for diagnostic in find_diagnostics(result, AssumedEncoding)
        ] == expected_files
