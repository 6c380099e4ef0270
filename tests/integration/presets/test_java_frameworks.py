"""In `fixtures/java_frameworks`, the comments `finding: NAME` and `no finding: NAME` label the sinks."""

import json
import re
from pathlib import Path

import pytest

from tests.support.paths import FIXTURES_DIRECTORY
from tests.support.scanning import run_scan, write_files

pytestmark = pytest.mark.anyio

PROJECT = FIXTURES_DIRECTORY / "java_frameworks"
ROUTE_CASES = json.loads((PROJECT / "routes" / "queries.json").read_bytes())
MARKERS = {
    (path.relative_to(PROJECT).as_posix(), line_number, marker[2]): not marker[1]
    for path in sorted(PROJECT.rglob("*.*"))
    for line_number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
    if (marker := re.search(r"(no )?finding: (\w+)", line))
}


@pytest.fixture(scope="module")
async def scan(server):
    return await run_scan(server, PROJECT)


@pytest.mark.parametrize("case_name", sorted({Path(file).parts[0] for file, _, _ in MARKERS}))
async def test_a_scan_reports_the_marked_lines(scan, case_name):
    findings = {
        (finding.row["file"], finding.row["lineNumber"], finding.check.name) for finding in scan.findings
    }
    expected = {key: is_finding for key, is_finding in MARKERS.items() if Path(key[0]).parts[0] == case_name}

    assert {key: key in findings for key in expected} == expected


async def test_pages_and_descriptors_leave_no_gap_and_no_note(scan):
    assert (scan.gaps, scan.failures, scan.notes) == ([], [], [])


@pytest.mark.parametrize("case", ROUTE_CASES, ids=lambda case: case["note"])
async def test_inherited_composed_and_configured_routes(fetch_rows, case):
    rows = await fetch_rows(PROJECT, **case["query"])

    assert {f"{Path(row['file']).name}:{row['lineNumber']}" for row in rows} == set(case["expected"])


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("ProfileAction.java", [("ANY", "/users/profile"), ("ANY", "/users/profile!remove")]),
        ("RefundController.java", [("POST", "/refunds")]),
        ("account-view.jsp", [("ANY", "/account-view.jsp")]),
        ("common.jspf", []),
        (
            "ReportController.java",
            [("GET", "/reports"), ("GET", "/reports/matching"), ("GET", "/reports/count")],
        ),
    ],
)
async def test_the_endpoints_of_a_file(fetch_rows, file, expected):
    rows = await fetch_rows(PROJECT, query_type="endpoints", file=file)

    assert [(row["verb"], row["route"]) for row in rows] == expected


async def test_a_substituted_property_is_not_listed_as_a_call_or_an_argument(fetch_rows):
    scope = {"query_type": "calls", "file": "ReportController.java"}

    assert await fetch_rows(PROJECT, **scope, name="getOrder") == []
    assert (
        await fetch_rows(PROJECT, **scope, name="findSorted", output_columns=["arity"]) == [{"arity": 1}] * 2
    )


@pytest.mark.parametrize("file", ["pages/webapp/account-view.jsp", "mappers/ReportMapper.xml"])
async def test_read_source_returns_the_untranslated_text(server, scan, file):
    result = await server.call_tool("read_source", {"project": scan.project, "file": file})

    assert result["sources"][0]["text"] == (PROJECT / file).read_text("utf-8").rstrip("\n")


async def test_malformed_pages_and_mappers_are_gaps_and_other_xml_is_ignored(server, tmp_path):
    files = {"broken.jsp": "<% if (true) { %>", "Broken.xml": '<mapper namespace="a">', "pom.xml": "<project"}

    scan = await run_scan(server, write_files(tmp_path, files), only=["sql"])

    assert scan.unparsed == ["Broken.xml", "broken.jsp"]
    assert not scan.complete
