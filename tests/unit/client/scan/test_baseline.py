import json

import pytest

from lessmore_client.errors import UserError
from lessmore_client.scan.baseline import compare_with_baseline, load_baseline
from lessmore_client.scan.results import Check, Finding

CHECK = Check(name="sql", severity="high", query={})
SINK = {"code": "run(a)", "method": "handle", "file": "A.java", "name": "run", "class": "A"}


def build_finding(line_number, *source_names):
    flows = [{"source": {"name": name, "lineNumber": line_number}, "path": []} for name in source_names]
    return Finding(CHECK, "java", SINK | {"lineNumber": line_number}, flows)


@pytest.mark.parametrize(
    ("findings", "expected_states"),
    [
        ([build_finding(20, "a", "b")], ["unchanged"]),
        ([build_finding(20, "a")], ["unchanged"]),
        ([build_finding(20, "a", "c")], ["updated"]),
        ([build_finding(20, "c"), build_finding(30, "a", "b")], ["new", "unchanged"]),
    ],
)
def test_a_report_of_the_first_release_is_a_baseline(tmp_path, findings, expected_states):
    reported = {"check": "sql", "cwe": 89, **SINK, "lineNumber": 5, "flows": build_finding(5, "a", "b").flows}
    (path := tmp_path / "report.json").write_text(json.dumps({"version": 1, "findings": [reported]}))

    assert [
        item.baseline_state for item in compare_with_baseline(findings, load_baseline(path))
    ] == expected_states


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "is not a report"),
        ('{"version": "2.1.0", "runs": []}', "is not a report"),
        ('{"version": 1, "findings": [{"flows": []}]}', "check: Field required"),
        ('{"version": 2, "findings": []}', "format version 2"),
    ],
)
def test_an_invalid_baseline_is_rejected(tmp_path, content, expected_message):
    (path := tmp_path / "report.json").write_text(content)

    with pytest.raises(UserError, match=expected_message):
        load_baseline(path)
