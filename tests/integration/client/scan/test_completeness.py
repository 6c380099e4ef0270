"""A scan exits with 0 only if it examined all the source that the user did not leave out."""

import io
import json
import os

import pytest
from rich.console import Console

from lessmore_client.cli import main
from lessmore_client.errors import UserError
from lessmore_client.saved_queries import SavedQuery
from lessmore_client.scan.exit_status import get_exit_status
from lessmore_client.scan.sarif import build_sarif_log
from lessmore_client.scan.text_report import print_report
from tests.support.scanning import (
    SAFE_SERVLET,
    VULNERABLE_SERVLET,
    build_servlet,
    list_findings,
    run_scan,
    serialize_report,
    write_files,
)

pytestmark = pytest.mark.anyio

PYTHON_SCRIPTS = {"build.py": "print('build')\n", "release.py": "print('release')\n"}
GETTER_SANITISER = '[presets.sql]\nsanitisers = [{ kind = "call", name = "get*" }]\n'
GETTER_SERVLET = build_servlet("statement.executeQuery(new File(input).getPath());")


def render_text(scan):
    console = Console(file=io.StringIO(), width=1000)
    print_report(console, scan)
    return console.file.getvalue()


def assert_incomplete(scan, expected_code, expected_text):
    """Checks the exit status and all three formats."""
    report, (run,) = serialize_report(scan), build_sarif_log(scan)["runs"]
    (gap,) = report["gaps"]
    (notification,) = [
        item for item in run["invocations"][0]["toolExecutionNotifications"] if item["level"] == "warning"
    ]
    assert (get_exit_status(scan), report["complete"], run["properties"]["complete"]) == (3, False, False)
    assert gap["code"] == expected_code
    assert expected_text in gap["message"]
    assert expected_text in notification["message"]["text"]
    assert expected_text in render_text(scan).partition("The scan is incomplete.")[2]


async def test_every_supported_language_is_scanned(server, tmp_path):
    write_files(tmp_path, PYTHON_SCRIPTS | {"Servlet.java": VULNERABLE_SERVLET})

    scan = await run_scan(server, tmp_path)

    report = serialize_report(scan)
    assert (report["language"], report["languages"], report["complete"]) == (
        "python",
        ["python", "java"],
        True,
    )
    assert [(finding["check"], finding["language"]) for finding in report["findings"]] == [("sql", "java")]
    assert get_exit_status(scan) == 1
    assert "statement.executeQuery(input);" in render_text(scan)
    rule_ids = [rule["id"] for rule in build_sarif_log(scan)["runs"][0]["tool"]["driver"]["rules"]]
    assert rule_ids.count("sql") == 1 and "xxe" in rule_ids


async def test_a_requested_check_that_a_language_lacks_is_a_gap(server, tmp_path):
    write_files(tmp_path, PYTHON_SCRIPTS | {"Servlet.java": VULNERABLE_SERVLET})
    saved_query = SavedQuery(name="entities", query={"query_type": "data_flow", "sink": {"preset": "xxe"}})

    assert_incomplete(await run_scan(server, tmp_path, only=["xxe"]), "unsupported_check", "python")
    assert_incomplete(
        await run_scan(server, tmp_path, saved_queries=[saved_query]), "unsupported_check", "python"
    )
    assert get_exit_status(await run_scan(server, tmp_path, only=["xxe"], languages=["java"])) == 0


async def test_source_in_an_unsupported_language_is_a_gap_unless_left_out_on_purpose(server, tmp_path):
    write_files(tmp_path, {"Servlet.java": SAFE_SERVLET, "proxy/main.go": "package main\n"})
    assert_incomplete(await run_scan(server, tmp_path), "unsupported_languages", "Go")

    selected = await run_scan(server, tmp_path, languages=["java"])
    assert get_exit_status(selected) == 0
    assert "Not scanned, because of --language: Go." in selected.notes

    write_files(tmp_path, {"lessmore.toml": 'exclude = ["proxy/"]'})
    excluded = await run_scan(server, tmp_path)
    assert get_exit_status(excluded) == 0
    assert serialize_report(excluded)["configuration"]["excluded_files"] == 1
    assert "lessmore.toml excluded 1 source file." in render_text(excluded)


async def test_an_oversized_file_is_a_gap_unless_excluded(server, tmp_path):
    write_files(tmp_path, {"Servlet.java": SAFE_SERVLET, "Huge.java": VULNERABLE_SERVLET + " " * 2**24})
    assert_incomplete(await run_scan(server, tmp_path, languages=["java"]), "oversized_files", "Huge.java")

    write_files(tmp_path, {"lessmore.toml": 'exclude = ["Huge.java"]'})
    assert get_exit_status(await run_scan(server, tmp_path)) == 0


async def test_an_unparsed_file_is_a_gap(server, tmp_path):
    write_files(tmp_path, {"Servlet.java": SAFE_SERVLET, "Broken.java": "class Broken { void a( }"})

    scan = await run_scan(server, tmp_path)

    assert_incomplete(scan, "unparsed_files", "Broken.java")
    assert serialize_report(scan)["unparsed"] == ["Broken.java"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
async def test_a_link_to_source_outside_the_project_is_a_gap(server, tmp_path):
    write_files(tmp_path, {"project/Servlet.java": SAFE_SERVLET, "outside/Other.java": VULNERABLE_SERVLET})
    (tmp_path / "project" / "shared").symlink_to(tmp_path / "outside")

    assert_incomplete(await run_scan(server, tmp_path / "project"), "symlinked_files", "shared")


async def test_gitignored_source_is_a_gap_where_no_index_says_whether_it_is_tracked(server, tmp_path):
    files = {"Servlet.java": SAFE_SERVLET, "app/build/Other.java": VULNERABLE_SERVLET, ".gitignore": "build/"}

    assert_incomplete(await run_scan(server, write_files(tmp_path, files)), "gitignored_files", "1")


async def test_sinks_without_recognised_input_are_a_gap(server, tmp_path):
    source = (
        "class Action { void run(java.sql.Statement s, String q) throws Exception { s.executeQuery(q); } }"
    )
    write_files(tmp_path, {"Action.java": source})
    assert_incomplete(await run_scan(server, tmp_path), "no_input", "No untrusted input was recognised")

    write_files(
        tmp_path, {"lessmore.toml": '[presets.request]\nsources = [{ kind = "parameter", name = "q" }]'}
    )
    assert get_exit_status(await run_scan(server, tmp_path)) == 1


async def test_a_project_with_neither_input_nor_sinks_is_complete_with_a_note(server, tmp_path):
    scan = await run_scan(server, write_files(tmp_path, {"Library.java": "class Library {}"}))

    (note,) = scan.notes
    assert "No untrusted input was recognised" in note
    assert get_exit_status(scan) == 0


async def test_a_script_without_input_does_not_make_an_application_incomplete(server, tmp_path):
    files = {
        "Servlet.java": SAFE_SERVLET,
        "Empty.java": "class Empty {}",
        "build.py": "import os\nos.system(x)",
    }

    scan = await run_scan(server, write_files(tmp_path, files))

    (note,) = scan.notes
    assert "No untrusted input was recognised in the python files" in note
    assert get_exit_status(scan) == 0


@pytest.mark.parametrize(
    "query",
    [
        {"query_type": "endpoints", "annotation": "!PreAuthorize"},
        {"query_type": "methods", "called_by": {"kind": "endpoint"}},
    ],
)
async def test_a_check_of_endpoints_is_a_gap_if_none_is_recognised(server, tmp_path, query):
    write_files(tmp_path, {"Library.java": "class Library { void run() {} }"})
    saved_query = SavedQuery(name="open", query=query)

    scan = await run_scan(server, tmp_path, saved_queries=[saved_query])

    assert_incomplete(scan, "no_recognised_endpoints", "open: ")


async def test_a_source_added_to_a_preset_does_not_replace_request_input(server, tmp_path):
    servlet = build_servlet("statement.executeQuery(input);", "statement.executeQuery(readQueue());")
    config = '[presets.sql]\nsources = [{ kind = "call", name = "readQueue" }]'

    scan = await run_scan(server, write_files(tmp_path, {"Servlet.java": servlet, "lessmore.toml": config}))

    assert list_findings(scan.findings) == [("sql", 7), ("sql", 8)]


def test_a_misspelt_preset_is_an_error(tmp_path, capsys):
    config = '[presets.requests]\nsources = [{ kind = "call", name = "readQueue" }]'
    write_files(tmp_path, {"Servlet.java": SAFE_SERVLET, "lessmore.toml": config})

    assert main(["scan", str(tmp_path)]) == 2
    assert "'request'" in capsys.readouterr().err


async def test_the_report_counts_what_the_configuration_cleared(server, tmp_path):
    write_files(tmp_path, {"Servlet.java": GETTER_SERVLET, "lessmore.toml": GETTER_SANITISER})

    scan = await run_scan(server, tmp_path)

    expected = {"path": str(tmp_path / "lessmore.toml"), "excluded_files": 0, "cleared": {"sql": 1}}
    assert scan.findings == []
    assert serialize_report(scan)["configuration"] == expected
    assert build_sarif_log(scan)["runs"][0]["properties"]["configuration"] == expected
    assert "lessmore.toml cleared 1 result of sql." in render_text(scan)


def test_a_trusted_configuration_replaces_that_of_the_project(tmp_path, capsys, monkeypatch):
    config = f'exclude = ["*.java"]\n{GETTER_SANITISER}'
    write_files(
        tmp_path, {"project/Servlet.java": GETTER_SERVLET, "project/lessmore.toml": config, "ci.toml": ""}
    )
    monkeypatch.chdir(tmp_path)

    assert main(["scan", "project", "--config", "ci.toml", "--format", "json"]) == 1

    report = json.loads(capsys.readouterr().out)
    assert report["configuration"] == {"path": str(tmp_path / "ci.toml"), "excluded_files": 0, "cleared": {}}
    assert main(["scan", "project", "--config", "absent.toml"]) == 2


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"only": ["sqli"]}, "Did you mean 'sql'"),
        ({"skip": ["sqli"]}, "Did you mean 'sql'"),
        ({"only": ["sql"], "skip": ["sql"]}, "no check to run"),
        ({"saved_queries": []}, "no check to run"),
        ({"languages": ["jav"]}, "Did you mean 'java'"),
    ],
)
async def test_a_selection_of_nothing_is_an_error(server, shop, options, expected_message):
    with pytest.raises(UserError, match=expected_message):
        await run_scan(server, shop, **options)


async def test_a_language_that_cannot_be_opened_fails_the_scan_and_keeps_the_other_findings(server, tmp_path):
    write_files(tmp_path, {"Servlet.java": VULNERABLE_SERVLET})

    scan = await run_scan(server, tmp_path, languages=["java", "python"])

    assert list_findings(scan.findings) == [("sql", 7)]
    assert "The python files were not scanned" in scan.failures[0]
    assert get_exit_status(scan) == 2


@pytest.mark.parametrize("flag", ["--language", "--only", "--skip"])
def test_an_empty_name_is_rejected(shop, capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        main(["scan", str(shop), flag, ""])
    assert "expected names separated by commas" in capsys.readouterr().err


def test_a_language_cannot_be_selected_in_a_graph_file(tmp_path, capsys):
    (tmp_path / "cpg.bin").touch()

    assert main(["scan", str(tmp_path / "cpg.bin"), "--language", "python"]) == 2
    assert "--language applies to a source directory" in capsys.readouterr().err
