import json
import re
import shutil

import pytest

from lessmore_client.cli import main
from lessmore_client.saved_queries import SavedQueries, SavedQuery
from lessmore_client.scan.exit_status import get_exit_status
from lessmore_client.scan.line_hash import hash_line
from lessmore_client.scan.sarif import build_sarif_log
from tests.support.paths import REPOSITORY_ROOT
from tests.support.scanning import run_scan, serialize_report, write_files

pytestmark = pytest.mark.anyio

MANUAL = (REPOSITORY_ROOT / "docs" / "scanning.md").read_text("utf-8")
TWO_SOURCES = """\
import javax.servlet.http.HttpServletRequest;

class Shell {
    void first(HttpServletRequest request) throws Exception {
        run(request.getParameter("[see](here) {0}"));
    }

    void second(HttpServletRequest request) throws Exception {
        run(request.getHeader("h"));
    }

    void run(String command) throws Exception {
        Runtime.getRuntime().exec(command);
    }
}
"""


def extract_example(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.S)[1]


@pytest.fixture(scope="module")
def shell_project(tmp_path_factory):
    """A subdirectory of a linked work tree, whose `.git` is a file."""
    files = {
        ".git": "gitdir: absent",
        "app/my café#1/Shell.java": TWO_SOURCES,
        "app/Broken.java": "class B { ( }",
    }
    return write_files(tmp_path_factory.mktemp("shell"), files) / "app"


def test_the_shop_has_exactly_the_flaws_that_its_readme_lists(capsys, shop):
    expected = re.findall(r"^\| (.+?) \| `\w+` in `([\w.]+)` \|", (shop / "README.md").read_text(), re.M)

    assert main(["scan", str(shop)]) == 1

    _, *sections = re.split(r"(?m)^ (\S.+) \(CWE-\d+\) $", capsys.readouterr().out)
    reported = [
        (title, method)
        for title, flows in zip(sections[::2], sections[1::2], strict=True)
        for method in re.findall(r"(?m)^\w+ in (\S+) reaches", flows)
    ]
    assert len(expected) == 9
    assert sorted(reported) == sorted(expected)


async def test_a_complete_scan_without_findings_has_no_notes(server, shop):
    scan = await run_scan(server, shop, only=["ldap"])

    assert (scan.findings, scan.notes, get_exit_status(scan)) == ([], [], 0)


async def test_sources_are_grouped_under_their_sink(server, shell_project):
    report = serialize_report(await run_scan(server, shell_project))

    (finding,), (note,) = report["findings"], report["notes"]
    assert "Broken.java" in note
    assert (finding["check"], finding["cwe"], finding["lineNumber"]) == ("command", 78, 13)
    assert finding["file"] == "my café#1/Shell.java"
    assert sorted(flow["source"]["method"] for flow in finding["flows"]) == ["first", "second"]


async def test_sarif_has_the_properties_that_github_requires(server, shell_project):
    (run,) = json.loads(json.dumps(build_sarif_log(await run_scan(server, shell_project))))["runs"]

    rules, (result,) = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}, run["results"]
    for rule in rules.values():
        assert 0 < len(rule["shortDescription"]["text"]) < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["fullDescription"]["text"] in rule["help"]["text"]
    assert rules["command"]["properties"] == {
        "tags": ["security", "external/cwe/cwe-78"],
        "security-severity": "9.5",
    }
    assert run["originalUriBaseIds"] == {"SRCROOT": {"uri": f"{shell_project.parent.as_uri()}/"}}
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "app/my%20caf%C3%A9%231/Shell.java", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 13, "startColumn": 9, "endLine": 13, "endColumn": 44},
    }
    assert result["partialFingerprints"]["primaryLocationLineHash"] == hash_line(TWO_SOURCES, 13)
    first_steps = [
        flow["threadFlows"][0]["locations"][0]["location"]["message"] for flow in result["codeFlows"]
    ]
    assert {"text": r'request.getParameter("\[see\](here) {{0}}")'} in first_steps
    assert "app/Broken.java" in json.dumps(
        run["invocations"][0]["toolExecutionNotifications"][0]["locations"]
    )


async def test_a_sarif_result_without_a_file_is_located_at_the_saved_queries(server, shell_project):
    saved_query = SavedQuery(name="counts", query={"query_type": "methods", "group_by": ["class"]})
    scan = await run_scan(server, shell_project, saved_queries=[saved_query])

    for queries_path, expected_uri in (shell_project.parent / "checks.json", "checks.json"), (None, "app"):
        result = build_sarif_log(scan, queries_path)["runs"][0]["results"][0]
        (location,) = result["locations"]
        assert location["physicalLocation"]["artifactLocation"]["uri"] == expected_uri
        assert location["physicalLocation"]["region"] == {"startLine": 1}
        assert result["partialFingerprints"]["primaryLocationLineHash"]


async def test_the_manuals_saved_query_runs_beside_an_invalid_and_a_misspelt_one(server, shop):
    invalid = SavedQuery(name="invalid", query={"query_type": "methods", "nmae": "a"})
    misspelt = SavedQuery(name="misspelt", query={"query_type": "calls", "name": "executeQeury"})
    documented = SavedQueries.model_validate_json(extract_example("json")).queries

    scan = await run_scan(server, shop, saved_queries=[invalid, misspelt, *documented])

    assert sorted(finding.row["route"] for finding in scan.findings) == ["/admin/leave", "/admin/supplier"]
    assert "'invalid' did not run" in scan.failures[0]
    assert re.match("misspelt: .*executeQuery", scan.notes[0])
    assert get_exit_status(scan) == 2
    assert not build_sarif_log(scan)["runs"][0]["invocations"][0]["executionSuccessful"]


async def test_the_manuals_preset_becomes_a_check(server, shop, tmp_path):
    project = shutil.copytree(shop, tmp_path / "shop")
    (project / "lessmore.toml").write_text(extract_example("toml"))

    (finding,) = (await run_scan(server, project, only=["notes"])).findings

    assert (finding.check.cwe, finding.check.severity) == (20, "medium")
    assert finding.row["code"] == "repository.addNote(note)"


async def test_a_preset_whose_own_sources_are_absent_does_not_deny_other_input(server, tmp_path):
    write_files(tmp_path, {"main.c": 'int main(int count, char **words) { fopen(words[1], "r"); }'})

    scan = await run_scan(server, tmp_path)

    (note,) = scan.notes
    assert note.startswith("path: ") and scan.complete
