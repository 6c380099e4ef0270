import json
import re
import shutil

import pytest

from lessmore_client.errors import ToolError
from lessmore_engine.errors import InvalidRequestError
from lessmore_engine.projects.workspace import open_workspace
from tests.engine_support import build_java_class, get_method_names, write_files
from tests.support.paths import FIXTURES_DIRECTORY

pytestmark = pytest.mark.anyio

DECLARATIONS_PROJECT = FIXTURES_DIRECTORY / "python_coding_declarations"
DECLARATION_CASES = json.loads((DECLARATIONS_PROJECT / "queries.json").read_bytes())
SOURCE = 'class C{} {{\n  void größe() {{\n    log("café",\n        1);\n  }}\n}}\n'
ENCODERS = [
    lambda text: text.encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.encode("latin-1"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: f"\ufeff{text}".encode("utf-16-be"),
]


async def test_encodings_and_line_endings_do_not_affect_results(fetch_rows, server, tmp_path):
    files = {
        f"mes données/Ü {index}.java": encode(SOURCE.format(index)) for index, encode in enumerate(ENCODERS)
    }
    root = write_files(tmp_path / "un projet é", files)
    columns = ["file", "method", "lineNumber", "code"]
    rows = await fetch_rows(root, query_type="calls", name="log", output_columns=columns)
    assert [row.pop("file") for row in rows] == list(files)
    assert rows == [rows[0]] * len(files)
    assert (rows[0]["method"], rows[0]["lineNumber"]) == ("größe", 3) and '"café"' in rows[0]["code"]
    for index, file in enumerate(files):
        [source] = (await server.call_tool("read_source", {"project": str(root), "file": file}))["sources"]
        assert source["text"] == SOURCE.format(index).rstrip()


@pytest.mark.parametrize(
    ("files", "path", "expected_message"),
    [
        ({}, ".", "It holds no source files"),
        ({}, "absent", "does not exist"),
        ({"main.go": "", "util.go": ""}, ".", "It holds 2 Go files"),
        ({"A.java": ""}, "A.java", "Open the directory that contains it"),
        ({"cpg.bin": "not a graph"}, "cpg.bin", "could not be read as a Joern graph"),
    ],
)
async def test_an_invalid_project_is_an_error_with_its_cause(server, tmp_path, files, path, expected_message):
    with pytest.raises(ToolError, match=expected_message):
        await server.open_project(write_files(tmp_path, files) / path)


async def test_the_caller_can_select_the_language_of_a_mixed_project(server, tmp_path):
    files = {
        "A.java": build_java_class("A", "a"),
        "B.java": build_java_class("B"),
        "tool.py": "def tool(): pass\n",
        "ui.js": "",
    }
    assert (await server.open_project(write_files(tmp_path, files)))["notes"] == [
        "Not in this graph, which holds one language: 1 python file. "
        "To switch, call open_project with language 'python'.",
        "Not analysed, as the language is not supported: 1 JavaScript file.",
    ]
    with pytest.raises(ToolError, match="nothing to analyse in c"):
        await server.open_project(tmp_path, "c")
    assert await get_method_names(server, tmp_path) == ["a"]
    assert (await server.open_project(tmp_path, "python"))["language"] == "python"
    assert await get_method_names(server, tmp_path) == ["tool"]


async def test_a_graph_file_opens_and_is_not_modified(server, project, tmp_path):
    async with open_workspace([project]) as workspace:
        cached_graph = (await workspace.get_project(None).get_graph(600)).stored.path
        file = shutil.copy(cached_graph, tmp_path / "cpg.bin")
    expected_time = file.stat().st_mtime_ns
    result = await server.open_project(file)
    assert (result["language"], result["overview"]["files"]) == ("java", 1)
    assert "first" in await get_method_names(server, file)
    assert file.stat().st_mtime_ns == expected_time
    with pytest.raises(ToolError, match="holds no source text"):
        await server.call_tool("read_source", {"project": str(file), "file": "A.java"})


async def test_a_project_is_found_by_any_name_that_is_not_ambiguous(tmp_path):
    write_files(
        tmp_path, dict.fromkeys(["one/src/A.java", "one/api/B.java", "two/src/C.java", "one/two/D.java"], "")
    )
    async with open_workspace([tmp_path / "one", tmp_path / "two"]) as workspace:
        with pytest.raises(InvalidRequestError, match="Missing argument `project`"):
            workspace.get_project(None)
        assert workspace.get_project("api") is workspace.get_project(None)
        for name, expected_path in {"two": "two", "two/src": "two/src", "one/api/..": "one"}.items():
            assert workspace.get_project(name).root == tmp_path / expected_path
        with pytest.raises(InvalidRequestError, match=re.escape(f"could mean any of {tmp_path / 'one/src'}")):
            workspace.get_project("src")


@pytest.mark.parametrize("case", DECLARATION_CASES, ids=lambda case: case["note"])
async def test_python_coding_declarations_are_honoured(server, fetch_rows, case):
    rows = await fetch_rows(DECLARATIONS_PROJECT, **case["query"])
    assert sorted(f"{row['file']}:{row['lineNumber']}" for row in rows) == case["expected"]
    assert (await server.open_project(DECLARATIONS_PROJECT))["notes"] == []


async def test_the_configured_encoding_and_exclude_patterns_apply_to_the_next_result(
    server, fetch_rows, tmp_path
):
    source = 'class A { String title = "销售报表"; }'
    write_files(tmp_path, {"A.java": source.encode("gbk"), "generated/B.java": source.replace("A", "B")})
    [note] = (await server.open_project(tmp_path))["notes"]
    assert "A.java" in note and "windows-1252" in note

    write_files(tmp_path, {"lessmore.toml": 'encoding = "gbk"\nexclude = ["generated/"]'})
    rows = await fetch_rows(tmp_path, query_type="literals", value="销售报表")
    assert [row["file"] for row in rows] == ["A.java"]


@pytest.mark.parametrize(
    ("file_name", "source"),
    [("A.java", "class A { void run() {} }"), ("a.c", "void run(void) {}"), ("a.py", "def run(): pass")],
)
async def test_a_path_over_260_characters_is_imported(fetch_rows, tmp_path, file_name, source):
    path = "directory/" * 30 + file_name
    rows = await fetch_rows(write_files(tmp_path, {path: source}), query_type="methods", name="run")
    assert [row["file"] for row in rows] == [path]
