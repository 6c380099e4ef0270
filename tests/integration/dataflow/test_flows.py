"""The flows of the programs in tests/fixtures/cases, and the options of a flow query."""

import pytest

from tests.support.flow_cases import (
    CASES_DIRECTORY,
    DEFAULT_FLOW_QUERY,
    get_locations,
    read_marks,
    select_call,
)

pytestmark = pytest.mark.anyio

JAVA_CASES = CASES_DIRECTORY / "java"
MARKS_BY_LANGUAGE = {language: read_marks(CASES_DIRECTORY / language) for language in ["java", "c", "python"]}


def list_marked_lines(*languages):
    return [
        pytest.param(language, (file, line_number), has_flow, id=f"{language}/{file}:{line_number}")
        for language in languages
        for (file, line_number), has_flow in MARKS_BY_LANGUAGE[language].items()
    ]


@pytest.fixture(scope="module")
def fetch_reached_sinks(fetch_rows):
    """The locations that the default query reports for a language. The query runs once per language."""
    locations_by_language = {}

    async def fetch_locations(language):
        if language not in locations_by_language:
            rows = await fetch_rows(CASES_DIRECTORY / language, **DEFAULT_FLOW_QUERY)
            locations_by_language[language] = get_locations(rows)
        return locations_by_language[language]

    return fetch_locations


@pytest.mark.parametrize(("language", "location", "has_flow"), list_marked_lines(*MARKS_BY_LANGUAGE))
async def test_marked_line(fetch_reached_sinks, language, location, has_flow):
    assert (location in await fetch_reached_sinks(language)) == has_flow


@pytest.mark.parametrize("language", MARKS_BY_LANGUAGE)
async def test_no_unmarked_line_is_reported(fetch_reached_sinks, language):
    assert any(MARKS_BY_LANGUAGE[language].values())
    assert await fetch_reached_sinks(language) - MARKS_BY_LANGUAGE[language].keys() == set()


async def test_each_sink_has_the_same_result_when_queried_alone(fetch_rows):
    async def is_reached(file, line_number):
        sink = select_call("sink", file=file, line=line_number)
        return bool(await fetch_rows(JAVA_CASES, **DEFAULT_FLOW_QUERY | {"sink": sink}))

    expected = MARKS_BY_LANGUAGE["java"]
    assert {location: await is_reached(*location) for location in expected} == expected


async def test_twenty_runs_agree_on_sinks_and_paths(fetch_rows):
    expected = await fetch_rows(JAVA_CASES, **DEFAULT_FLOW_QUERY)
    for run_index in range(1, 20):
        # The filter excludes no source, but makes each run a distinct query.
        source = select_call("source", line=f"1..{9000 + run_index}")
        assert await fetch_rows(JAVA_CASES, **DEFAULT_FLOW_QUERY | {"source": source}) == expected


async def test_a_path_includes_each_call_and_return(fetch_rows):
    sink = select_call("sink", method="nestedOutput")
    [row] = await fetch_rows(JAVA_CASES, **DEFAULT_FLOW_QUERY | {"sink": sink})
    steps = [(step["method"], step["lineNumber"]) for step in row["path"]]
    assert list(dict.fromkeys(steps)) == [("fill", 13), ("build", 21), ("build", 22), ("nestedOutput", 25)]


async def test_no_path_shows_a_temporary_variable(fetch_rows):
    rows = await fetch_rows(JAVA_CASES, **DEFAULT_FLOW_QUERY)
    step_codes = [step["code"] for row in rows for step in row["path"]]
    assert step_codes
    assert [code for code in step_codes if "$" in code or not code.strip()] == []


@pytest.fixture(scope="module")
def fetch_flows(fetch_rows, tmp_path_factory):
    """Runs a flow query on a project of two classes. The default sink is the call `use`."""
    project = tmp_path_factory.mktemp("flow_options")
    recursive_methods = "\n".join(
        f"String m{index}(String s, int n) {{"
        f" return n == 0 ? s : m{(index + 1) % 40}(s, n - 1) + m{index * 7 % 40}(s, n - 1); }}"
        for index in range(40)
    )
    (project / "Ring.java").write_text(
        f"class Ring {{\n{recursive_methods}\nvoid show(String s) {{ }}\n"
        'void enter(String input) {\nshow(m0(input, 9));\nshow(m0("fixed", 9));\n}\n}\n'
    )
    (project / "Shop.java").write_text(
        """class Shop {
            String coupon;
            void use(Object value) { }
            String check(String text) { return text.trim(); }
            void order(String item, String note, int count) {
                use(item + note);
                use(check(item));
                use(Math.max(count, 1) * 2 + " pieces");
                use(item.length());
                use(coupon);
            }
        }"""
    )

    async def run_query(source, sink_name="use", **options):
        sink = select_call(sink_name)
        return await fetch_rows(project, query_type="data_flow", source=source, sink=sink, **options)

    return run_query


def get_line_numbers(rows):
    return [row["lineNumber"] for row in rows]


async def test_forty_mutually_recursive_methods_are_context_sensitive(fetch_flows):
    assert get_line_numbers(await fetch_flows({"kind": "parameter", "name": "input"}, "show")) == [44]


async def test_a_numeric_source_flows_through_arithmetic(fetch_flows):
    assert get_line_numbers(await fetch_flows({"kind": "parameter", "name": "count"})) == [8]
    assert get_line_numbers(await fetch_flows(select_call("length"))) == [9]


async def test_through_keeps_only_the_flows_that_pass_it(fetch_flows):
    source = {"kind": "parameter", "name": "item"}
    assert get_line_numbers(await fetch_flows(source)) == [6, 7]
    assert get_line_numbers(await fetch_flows(source, through=select_call("check"))) == [7]


async def test_a_field_is_a_source(fetch_flows):
    assert get_line_numbers(await fetch_flows({"kind": "field", "name": "coupon"})) == [10]


async def test_pairs_report_every_source_of_a_sink(fetch_flows):
    rows = await fetch_flows({"kind": "parameter", "method": "order"}, report="pairs")
    assert [(row["lineNumber"], row["source"]["name"]) for row in rows] == [
        (6, "item"),
        (6, "note"),
        (7, "item"),
        (8, "count"),
    ]
