"""The structure of programs in the syntax of Java 22 to 25. Their flows are among the flow cases."""

import pytest

from tests.support.paths import FIXTURES_DIRECTORY

pytestmark = pytest.mark.anyio

PROJECT = FIXTURES_DIRECTORY / "java_25"


@pytest.fixture(scope="module")
def fetch_columns(fetch_rows):
    async def fetch(query_type, *columns, **filters):
        rows = await fetch_rows(PROJECT, query_type=query_type, output_columns=list(columns), **filters)
        return [tuple(row[column] for column in columns) for row in rows]

    return fetch


@pytest.fixture(scope="module")
def evaluate(server):
    async def run_cpgql(query):
        return (await server.call_tool("run_cpgql", {"project": str(PROJECT), "query": query}))["value"]

    return run_cpgql


async def test_every_file_is_parsed(server):
    assert (await server.open_project(PROJECT))["unparsed"] == []


@pytest.mark.parametrize(
    ("field_name", "expected_type"),
    [
        ("exported", "java.sql.Connection"),
        ("transitive", "java.util.logging.Logger"),
        ("ofAggregate", "javax.xml.parsers.DocumentBuilder"),
        ("onDemand", "java.util.Date"),
        ("single", "java.awt.List"),
        ("ofProject", "library.api.Inventory"),
        ("transitiveOfProject", "java.net.http.HttpClient"),
        ("notExported", "Hidden"),
        ("notTransitive", "InitialContext"),
    ],
)
async def test_module_imports_resolve_type_names(evaluate, field_name, expected_type):
    assert await evaluate(f'cpg.member.nameExact("{field_name}").typeFullName.l') == [expected_type]


async def test_module_imports_are_listed(fetch_columns):
    assert await fetch_columns("imports", "name", "code", file="Aggregate.java") == [
        ("java.se", "import module java.se")
    ]


async def test_the_members_of_a_compact_file_belong_to_a_class_with_its_name(fetch_columns):
    assert await fetch_columns("methods", "fullName", "lineNumber", name=["main", "remove"]) == [
        ("Files.main", 5),
        ("Files.remove", 10),
        ("run-task.main", 1),
    ]
    assert await fetch_columns("classes", "fullName", "lineNumber", file="Files.java") == [
        ("Files", 1),
        ("Files.Mode", 3),
    ]
    assert await fetch_columns("fields", "class", name="directory") == [("Files",)]


async def test_a_compact_file_imports_java_base_and_its_class_hides_no_type(fetch_columns):
    assert await fetch_columns("calls", "fullName", file="Files.java") == [
        ("java.lang.IO.println",),
        ("java.nio.file.Files.readString",),
        ("java.nio.file.Path.of",),
        ("Files.remove",),
    ]


async def test_type_tests_keep_their_primitive_types_and_source_text(fetch_columns):
    assert await fetch_columns("operations", "type", "code", name="instanceof") == [
        ("byte", "count instanceof byte small"),
        ("int", "count instanceof /* exact */ int"),
        ("int[]", "value instanceof int[] array"),
        ("Point", "value instanceof Point(int x, _)"),
    ]


async def test_a_primitive_pattern_variable_selects_the_overload(fetch_columns):
    assert await fetch_columns("calls", "signature", name="accept", line="11..12") == [
        ("accept(byte)",),
        ("accept(Object)",),
    ]


async def test_a_type_test_in_a_string_literal_is_unchanged(fetch_columns):
    assert await fetch_columns("annotations", "value") == [("x instanceof int",)]


async def test_a_case_with_several_patterns_matches_any(evaluate):
    query = 'cpg.method.nameExact("match").ifBlock.lineNumber(16).condition.isCall.name.l'
    assert await evaluate(query) == ["<operator>.logicalOr"]


async def test_a_prologue_runs_before_the_superclass_and_the_field_initializers(evaluate):
    query = (
        'cpg.typeDecl.nameExact("Patterns$Child").method.nameExact("<init>").block.astChildren.isCall.code.l'
    )
    assert await evaluate(query) == [
        "int[] cells = new int[length]",
        "super()",
        "int size = measure()",
        "accept(cells)",
    ]


async def test_an_array_in_a_prologue_is_not_the_object_that_super_initializes(fetch_columns):
    assert await fetch_columns("assignments", "value", name="cells") == [("new int[length]",)]
