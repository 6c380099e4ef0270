"""Grouping, ranking, thresholds, baselines and suppression."""

import json

import pytest

from lessmore_client.cli import main
from lessmore_client.scan.baseline import load_baseline
from lessmore_client.scan.exit_status import get_exit_status
from lessmore_client.scan.sarif import build_sarif_log
from tests.support.scanning import build_servlet, list_findings, run_scan, serialize_report, write_files

pytestmark = pytest.mark.anyio

QUERY = "statement.executeQuery(input);"
COMMAND = "Runtime.getRuntime().exec(input);"
LOG = 'java.util.logging.Logger.getLogger("app"); logger.info(input);'
FILE_OPERATIONS = (
    "File file = new File(input);",
    "if (file.exists())",
    "    file.delete();",
    "file.createNewFile();",
)


@pytest.fixture
def scan_statements(server, tmp_path):
    async def scan_servlet(*statements, **options):
        project = write_files(tmp_path / "project", {"Servlet.java": build_servlet(*statements)})
        return await run_scan(server, project, **options)

    return scan_servlet


@pytest.fixture
def save_baseline(tmp_path):
    def save_report(scan):
        (tmp_path / "baseline.json").write_text(json.dumps(serialize_report(scan)))
        return load_baseline(tmp_path / "baseline.json")

    return save_report


def list_states(scan):
    return sorted((finding.row["lineNumber"], finding.baseline_state) for finding in scan.findings)


async def test_the_uses_of_one_value_are_one_finding(scan_statements, save_baseline):
    scan = await scan_statements(*FILE_OPERATIONS)

    (finding,) = serialize_report(scan)["findings"]
    (result,) = build_sarif_log(scan)["runs"][0]["results"]
    assert finding["name"] == "createNewFile"
    assert [sink["name"] for sink in finding["related_sinks"]] == ["exists", "delete"]
    assert [item["message"]["text"] for item in result["relatedLocations"]] == [
        "file.exists()",
        "file.delete()",
    ]
    assert list_states(await scan_statements(*FILE_OPERATIONS, baseline=save_baseline(scan))) == [
        (10, "unchanged")
    ]


async def test_separately_built_values_are_separate_findings(scan_statements):
    scan = await scan_statements(
        'statement.executeQuery("SELECT " + input);',
        'statement.executeUpdate("DELETE " + input);',
        'File first = new File("/a", input); first.delete();',
        'File second = new File("/b", input); second.delete();',
    )

    assert sorted(list_findings(scan.findings)) == [("path", 9), ("path", 10), ("sql", 7), ("sql", 8)]


async def test_findings_are_ranked_by_severity(scan_statements):
    scan = await scan_statements(LOG, QUERY, COMMAND)

    assert [(finding.check.name, finding.check.severity) for finding in scan.findings] == [
        ("command", "critical"),
        ("sql", "high"),
        ("log", "low"),
    ]


async def test_a_finding_below_the_threshold_is_reported_and_does_not_fail(scan_statements):
    scan = await scan_statements(QUERY)

    assert [get_exit_status(scan, severity) for severity in ("low", "medium", "high", "critical")] == [
        1,
        1,
        1,
        0,
    ]


async def test_a_moved_and_reformatted_finding_stays_in_the_baseline(scan_statements, save_baseline):
    baseline = save_baseline(await scan_statements(QUERY))

    scan = await scan_statements(
        "", "int unrelated = 1;", "statement.executeQuery( input );", baseline=baseline
    )

    assert (list_states(scan), get_exit_status(scan)) == ([(9, "unchanged")], 0)
    assert build_sarif_log(scan)["runs"][0]["results"][0]["baselineState"] == "unchanged"


async def test_a_copy_of_a_known_flaw_is_new(scan_statements, save_baseline):
    statement = 'statement.executeQuery("SELECT " + input);'
    baseline = save_baseline(await scan_statements(statement))

    scan = await scan_statements(statement, statement, baseline=baseline)

    assert (list_states(scan), get_exit_status(scan)) == ([(7, "unchanged"), (8, "new")], 1)


async def test_a_new_source_for_a_known_sink_counts(scan_statements, save_baseline):
    baseline = save_baseline(await scan_statements(QUERY))

    scan = await scan_statements('input += request.getHeader("X");', QUERY, baseline=baseline)

    assert (list_states(scan), get_exit_status(scan)) == ([(8, "updated")], 1)


async def test_a_comment_suppresses_only_the_named_check_on_its_line(scan_statements):
    statements = (
        f"{QUERY} // lessmore-ignore: sql validated by the gateway",
        'statement.executeQuery("SELECT " + input);',
        "// lessmore-ignore: sql a different check",
        COMMAND,
        "// lessmore-ignore: path",
        "new File(input).delete();",
    )

    scan = await scan_statements(*statements)

    assert sorted(list_findings(scan.findings)) == [("command", 10), ("path", 12), ("sql", 8)]
    (suppressed,) = serialize_report(scan)["suppressed"]
    assert (suppressed["lineNumber"], suppressed["reason"]) == (7, "validated by the gateway")
    assert [result["suppressions"] for result in build_sarif_log(scan)["runs"][0]["results"]] == [
        *[[]] * 3,
        [{"kind": "inSource", "justification": "validated by the gateway"}],
    ]
    assert (
        "Servlet.java:12: the comment does not suppress path. Expected `lessmore-ignore: path REASON`."
        in scan.notes
    )


async def test_suppressing_one_sink_of_a_flaw_leaves_the_others(scan_statements):
    scan = await scan_statements(
        *FILE_OPERATIONS[:-1], "file.createNewFile(); // lessmore-ignore: path harmless"
    )

    assert (list_findings(scan.findings), list_findings(scan.suppressed)) == ([("path", 9)], [("path", 10)])


def test_the_command_applies_the_baseline_the_threshold_and_the_suppression_flag(tmp_path, capsys):
    project, baseline_path = tmp_path / "project", tmp_path / "baseline"
    write_files(
        project, {"Servlet.java": build_servlet(COMMAND, f"{QUERY} // lessmore-ignore: sql reviewed")}
    )
    assert main(["scan", str(project), "--format", "json"]) == 1
    output = capsys.readouterr()
    baseline_path.write_text(output.out, "utf-16")  # The encoding of a redirection in Windows PowerShell.
    assert "lessmore-ignore comments suppressed 1 finding." in output.err
    arguments = ["scan", str(project), "--baseline", str(baseline_path), "--no-suppressions"]

    assert main([*arguments, "--fail-on", "error"]) == 1
    text = capsys.readouterr().out
    assert "SQL injection" in text and "Command injection" not in text and "1 more in the baseline" in text
    assert main([*arguments, "--fail-on", "critical"]) == 0
