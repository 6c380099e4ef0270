"""In `fixtures/guards`, a sink's line ends in the comment `finding: PRESET` or `no finding: PRESET`."""

import re

import pytest

from lessmore_client.errors import ToolError
from tests.support.paths import FIXTURES_DIRECTORY
from tests.support.scanning import build_servlet, run_scan, write_files

pytestmark = pytest.mark.anyio

_MARK = re.compile(r"(no )?finding: (\w+)$")


def list_reported_sinks(scan):
    assert scan.failures == []
    sinks = (sink for finding in scan.findings for sink in (finding, *finding.related))
    return sorted((sink.row["file"], sink.row["lineNumber"], sink.check.name) for sink in sinks)


@pytest.mark.parametrize("language", ["java", "python"])
async def test_a_scan_reports_only_the_values_that_are_not_safe(server, language):
    directory = FIXTURES_DIRECTORY / "guards" / language
    expected = {
        (path.name, line_number, mark[2]): not mark[1]
        for path in directory.iterdir()
        for line_number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if (mark := _MARK.search(line))
    }
    scan = await run_scan(server, directory)
    reported = list_reported_sinks(scan)
    assert expected
    assert [key for key, is_expected in expected.items() if (key in reported) != is_expected] == []


@pytest.fixture(scope="module")
def named_guard_project(tmp_path_factory):
    servlet = build_servlet(
        "if (Policy.permits(input)) statement.executeQuery(input);",
        "if (!Policy.permits(input)) statement.executeQuery(input);",
        "if (!Policy.forbids(input)) statement.executeQuery(input);",
        'if (input.matches("[0-9]+")) statement.executeQuery(input);',
        "if (Wrapper.isPermitted(input)) statement.executeQuery(input);",
        "Policy.enforce(input);",
        "statement.executeQuery(input);",
    )
    wrapper = "class Wrapper { static boolean isPermitted(String text) { return Policy.permits(text); } }"
    return write_files(tmp_path_factory.mktemp("guards"), {"Servlet.java": servlet, "Wrapper.java": wrapper})


@pytest.mark.parametrize(
    ("guard", "cleared_lines"),
    [
        (None, []),
        ("permits", [7, 11]),
        ({"name": "permits", "argument": 2}, []),
        ({"name": "forbids", "safe_when": False}, [9]),
        ("Policy.enforce", [13]),
        ("sql", [10]),
        (["sql", "enforce"], [10, 13]),
    ],
)
async def test_a_query_names_its_guards(fetch_rows, named_guard_project, guard, cleared_lines):
    rows = await fetch_rows(
        named_guard_project,
        query_type="data_flow",
        source="request",
        sink="executeQuery",
        guard=guard,
        report="cleared",
    )
    assert [row["lineNumber"] for row in rows] == cleared_lines


@pytest.mark.parametrize(
    ("guard", "message"),
    [
        ({"kind": "parameter"}, "must be call"),
        ({"name": "permits", "safe_when": "no"}, "must be true or false"),
        (["sql", "xss"], "at most one preset"),
    ],
)
async def test_an_invalid_guard_is_rejected(fetch_rows, named_guard_project, guard, message):
    with pytest.raises(ToolError, match=message):
        await fetch_rows(named_guard_project, query_type="data_flow", sink="executeQuery", guard=guard)


async def test_a_new_preset_has_built_in_checks_only_if_it_asks_for_them(server, tmp_path):
    servlet = build_servlet('if (input.matches("[0-9]+")) Accounts.close(input);')
    config = (
        "version = 1\n"
        'presets.access.sinks = [{ kind = "call", name = "close" }]\n'
        'presets.injection.sinks = [{ kind = "call", name = "close", guarded_as = "sql" }]\n'
    )
    scan = await run_scan(server, write_files(tmp_path, {"Servlet.java": servlet, "lessmore.toml": config}))
    assert list_reported_sinks(scan) == [("Servlet.java", 7, "access")]


async def test_configured_guards_clear_findings_and_are_counted(server, named_guard_project, tmp_path):
    sources = {path.name: path.read_text("utf-8") for path in named_guard_project.iterdir()}
    config = 'version = 1\n[presets.sql]\nguards = [{ name = "permits" }, { name = "enforce" }]\n'
    scan = await run_scan(server, write_files(tmp_path, sources | {"lessmore.toml": config}))
    assert list_reported_sinks(scan) == [("Servlet.java", 8, "sql"), ("Servlet.java", 9, "sql")]
    assert scan.cleared_counts == {"sql": 3}
