"""Files that release 0.1.0 wrote or read still open whole. Never regenerate these fixtures."""

import json
import re
import shutil
from collections import Counter

import pytest

from tests.support.commands import run_command
from tests.support.public_names import STORED_V1


@pytest.fixture
def directory(tmp_path):
    return shutil.copytree(STORED_V1, tmp_path / "stored")


@pytest.fixture
def run_in_copy(directory):
    """Returns the standard output of a command, after checking its exit status."""

    def run(command_line, exit_status=0):
        process = run_command(*command_line.split(), cwd=directory)
        assert process.returncode == exit_status, process.stderr
        return process.stdout

    return run


def count_sources(findings, file_name, line_number):
    [finding] = [
        finding
        for finding in findings
        if finding["file"].endswith(f"/{file_name}") and finding["lineNumber"] == line_number
    ]
    return len(finding["flows"])


def test_the_report_counts_every_trial(run_in_copy):
    report = run_in_copy("lessmore-eval report results.jsonl")
    assert "Trials: 6." in report
    match_rates = re.findall(r"^ +(A\d) +2 +([\d.]+) ", report, re.M)
    assert match_rates[:3] == [("A1", "50.0"), ("A2", "100.0"), ("A3", "50.0")]
    trials = run_in_copy("lessmore-eval report results.jsonl --format csv --only trials")
    assert Counter(re.findall(",(match|failed|wrong),", trials)) == {"match": 4, "failed": 1, "wrong": 1}


def test_the_viewer_lists_every_trial(run_in_copy):
    listing = run_in_copy("lessmore trace results.jsonl")
    assert re.findall(r"^(shop-\d) +(A\d) +(\w+)", listing, re.M) == [
        ("shop-1", "A1", "match"),
        ("shop-2", "A1", "failed"),
        ("shop-1", "A2", "match"),
        ("shop-2", "A2", "match"),
        ("shop-1", "A3", "match"),
        ("shop-2", "A3", "wrong"),
    ]
    assert "4 match, 1 failed, 1 wrong" in listing


def test_a_resumed_run_repeats_no_trial(run_in_copy, directory):
    output = run_in_copy("lessmore-eval run --suite suite.toml --model mock-model --seed 42 --dry-run")
    assert "6 in all, 0 to run" in output
    assert (directory / "results.jsonl").read_bytes() == (STORED_V1 / "results.jsonl").read_bytes()


def test_the_suite_validates(run_in_copy):
    output = run_in_copy("lessmore-eval validate --suite suite.toml")
    assert re.search(r"^shop-1 .* CPGQL exact, structured query exact", output, re.M)
    assert "Exact by CPGQL: 1 of 2 tasks" in output
    assert "Exact by structured query: 2 of 2 tasks" in output


def test_the_viewer_lists_every_call_of_a_host(run_in_copy):
    listing = run_in_copy("lessmore trace host-trace.jsonl")
    calls = re.findall(r"^\d{4}-\S+ \S+ +mcp +(\w+) +(\w+) +(\d+(?=  ))?", listing, re.M)
    assert calls == [
        ("structured_query", "ok", "4"),
        ("find_calls", "ok", "3"),
        ("structured_query", "ok", "1"),
        ("structured_query", "invalid", ""),
        ("run_cpgql", "ok", ""),
    ]
    assert "4 ok, 1 invalid" in listing


def test_saved_queries_give_their_findings(run_in_copy):
    report = json.loads(run_in_copy("lessmore scan shop --queries checks.json --format json", exit_status=1))
    assert Counter(finding["check"] for finding in report["findings"]) == {
        "open-admin": 2,
        "request-to-command": 1,
    }


def test_the_project_configuration_adds_a_check_and_a_source(run_in_copy, directory):
    findings = json.loads(run_in_copy("lessmore scan shop --format json", exit_status=1))["findings"]
    assert len(findings) == 10
    assert [finding["check"] for finding in findings].count("notes") == 1
    assert count_sources(findings, "JdbcOrders.java", 27) == 2

    (directory / "shop" / "lessmore.toml").unlink()
    findings = json.loads(run_in_copy("lessmore scan shop --format json", exit_status=1))["findings"]
    assert len(findings) == 9
    assert count_sources(findings, "JdbcOrders.java", 27) == 1
