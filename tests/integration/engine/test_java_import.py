"""The Java graph, as raw queries see it. The programs are in tests/fixtures/java_project."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.engine_support import write_files

pytestmark = pytest.mark.anyio

PROJECT = Path(__file__).parents[2] / "fixtures" / "java_project"
CASE_DIRECTORIES = sorted((Path(__file__).parents[2] / "fixtures" / "cases").glob("import-*"))

CALLS_QUERY = """
(cpg.call.nameNot("<operator>.*").l ++ cpg.methodRef.codeNot(".*<lambda>.*").l)
  .filter(_.tag.nameExact("generated").isEmpty)
  .map(node => (
    node.method.filename, node.lineNumber, node.columnNumber,
    node.start.isCall.methodFullName.l ++ node.start.isMethodRef.methodFullName.l,
    (node._callOut ++ node._refOut).collectAll[Method].internal.fullName.l.sorted,
    node.tag.name.l))
"""


@pytest.fixture(scope="module")
def evaluate_cpgql(server):
    async def evaluate_query(query):
        return (await server.call_tool("run_cpgql", {"project": str(PROJECT), "query": query}))["value"]

    return evaluate_query


@pytest.fixture(scope="module")
async def last_calls(evaluate_cpgql):
    """For each line, the name, the targets and the tags of its last call."""
    return {(file, line): rest for file, line, _, *rest in sorted(await evaluate_cpgql(CALLS_QUERY))}


def read_marked_lines(marker):
    """The lines that end in a comment with this marker, each with the names that follow it."""
    actual = {
        (path.relative_to(PROJECT).as_posix(), number): sorted(comment[1].split())
        for path in PROJECT.rglob("*.java")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (comment := re.search(f"// {marker}(.*)", line))
    }
    assert actual
    return actual


def shorten_names(names):
    return sorted(re.sub(r"\b(java\.lang|app)\.", "", name) for name in names)


async def test_calls_are_named_by_their_receiver_and_overload(last_calls):
    expected = read_marked_lines("is:")
    assert {line: shorten_names(last_calls[line][0]) for line in expected} == expected


async def test_calls_are_linked_to_their_possible_targets(last_calls):
    expected = read_marked_lines("runs:") | read_marked_lines("guesses:")
    assert {line: shorten_names(last_calls[line][1]) for line in expected} == expected


async def test_only_links_by_name_alone_are_marked_as_guessed(last_calls):
    assert {line for line, (_, _, tags) in last_calls.items() if "guessed" in tags} == set(
        read_marked_lines("guesses:")
    )


async def test_no_construct_hides_a_call(server, evaluate_cpgql):
    assert (await server.open_project(PROJECT))["unparsed"] == []
    numbers = await evaluate_cpgql('cpg.method.nameExact("mark").callIn.argument(1).code.toSet')
    assert sorted(map(int, numbers)) == list(range(1, 26))


@pytest.mark.parametrize(
    ("declaration", "modifiers"),
    [
        ('typeDecl.nameExact("Constructs")', "ABSTRACT INTERFACE PUBLIC SEALED"),
        ('typeDecl.nameExact("Constructs$Point")', "FINAL PUBLIC RECORD STATIC"),
        ('typeDecl.nameExact("Constructs$Holder")', "ABSTRACT PUBLIC STATIC"),
        ('typeDecl.nameExact("Local")', "ENUM LOCAL STATIC"),
        ('typeDecl.nameExact("Runnable$0")', "ANONYMOUS"),
        ('typeDecl.nameExact("Constructs").method.nameExact("implicit")', "ABSTRACT PUBLIC"),
        ('method.nameExact("given")', "DEFAULT PUBLIC"),
        ('method.nameExact("hidden")', "PRIVATE"),
        ('method.nameExact("mark")', "PUBLIC STATIC"),
        ('method.nameExact("body")', "SYNCHRONIZED"),
        ('member.nameExact("ROOT")', "FINAL PUBLIC STATIC"),
        ('member.nameExact("cells")', "PROTECTED STATIC TRANSIENT VOLATILE"),
        ('member.nameExact("currency")', "FINAL PRIVATE"),
    ],
)
async def test_modifiers_include_the_implied_ones(evaluate_cpgql, declaration, modifiers):
    actual = await evaluate_cpgql(f"cpg.{declaration}.modifier.modifierType.l")
    assert sorted(set(actual) - {"VIRTUAL"}) == modifiers.split()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('cpg.method.nameExact("body").lineNumber.l', [43]),
        ('cpg.method.nameExact("body").tag.nameExact("throws").value.l', ["java.io.IOException", "Missing"]),
        ('cpg.method.nameExact("body").parameter.filter(_.isVariadic).name.l', ["rest"]),
        (
            'cpg.method.nameExact("body").annotation.ast.collectAll[AnnotationLiteral].name.l',
            ["/api/items", "/b", "6", "Thread.State.NEW"],
        ),
        ('cpg.member.nameExact("x").annotation.fullName.l', ["java.lang.Deprecated"]),
        (
            'cpg.call.nameExact("<operator>.caught").argument.isTypeRef.typeFullName.l',
            ["java.lang.IllegalStateException", "java.io.UncheckedIOException"],
        ),
        (
            'cpg.typeDecl.nameExact("Constructs$Level").inheritsFromTypeFullName.l',
            ["java.lang.Enum", "app.Constructs"],
        ),
        (
            'cpg.typeDecl.fullNameExact("java.sql.PreparedStatement").inheritsFromTypeFullName.l',
            ["java.lang.Object", "java.sql.Statement"],
        ),
        ('cpg.typeDecl.nameExact("Beans$Fluent").method.tag.nameExact("generated").size', 3),
        ('cpg.typeDecl.nameExact("Runnable$0").size', 1),
        (
            'cpg.call.nameExact("shared").map(call => call.method.filename.take(3) :: '
            "call.callee.filename.map(_.take(3)).l).l",
            [["one", "one"], ["two", "two"]],
        ),
    ],
)
async def test_the_graph_preserves_source_details(evaluate_cpgql, query, expected):
    assert await evaluate_cpgql(query) == expected


async def test_joerns_own_data_flow_runs_on_the_graph(evaluate_cpgql):
    lines = await evaluate_cpgql(
        'cpg.call.nameExact("sink").filter(_.argument(1).reachableBy(cpg.call.nameExact("source")).nonEmpty)'
        ".lineNumber.l"
    )
    assert sorted(lines) == [line for _, line in read_marked_lines("flow")]


async def test_two_imports_of_one_tree_agree(fetch_rows, tmp_path):
    copy = shutil.copytree(PROJECT, tmp_path / "copy")
    write_files(
        copy, {"module-info.java": "// Another snapshot, to bypass the graph cache.\nmodule app {}\n"}
    )
    query = {"query_type": "calls", "output_columns": ["file", "lineNumber", "fullName", "signature", "type"]}
    assert await fetch_rows(copy, **query) == await fetch_rows(PROJECT, **query) != []


async def test_huge_methods_are_imported_completely(server, fetch_rows, tmp_path):
    chain = "".join(f".append({number})\n" for number in range(1000))
    table = ", ".join(f"id({number})" for number in range(1500))
    source = f"""class Huge {{
      static int id(int number) {{ return number; }}
      String chain(String first) {{ return new StringBuilder(first){chain}.toString(); }}
      int[] table() {{ return new int[] {{{table}}}; }}
    }}"""
    project = write_files(tmp_path, {"Huge.java": source})
    counts = await fetch_rows(project, query_type="calls", name=["append", "id"], group_by="name")
    assert {row["name"]: row["count"] for row in counts} == {"append": 1000, "id": 1500}
    raw = await server.call_tool("run_cpgql", {"project": str(project), "query": "cpg.method.size"})
    [skipped] = [note for note in raw["notes"] if "Huge." in note]
    assert "Huge.table" in skipped
    assert "Huge.chain" not in skipped


@pytest.fixture(scope="module")
def all_cases(tmp_path_factory):
    """The cases side by side, so that they share one import."""
    project = tmp_path_factory.mktemp("cases")
    for case in CASE_DIRECTORIES:
        shutil.copytree(case, project / case.name)
    return project


@pytest.mark.parametrize("case", CASE_DIRECTORIES, ids=lambda case: case.name)
async def test_import_case(server, fetch_rows, all_cases, case):
    expected = json.loads((case / "expect.json").read_text(encoding="utf-8"))
    rows = await fetch_rows(all_cases, query_type="methods", file=f"{case.name}/*")
    actual = [
        {"name": row["name"], "file": Path(row["file"]).name, "line": row["lineNumber"]} for row in rows
    ]
    assert [method for method in expected["methods"] if method not in actual] == []
    unparsed = (await server.open_project(all_cases))["unparsed"]
    assert [Path(file).name for file in unparsed if file.startswith(f"{case.name}/")] == expected["unparsed"]
