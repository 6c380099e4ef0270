"""A scan as a SARIF 2.1.0 log, within the subset and the limits of GitHub code scanning."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lessmore_client.connection.sources import get_source_line
from lessmore_client.rendering.escaping import escape_control_characters
from lessmore_client.rendering.flows import describe_element, render_headline
from lessmore_client.rendering.tables import Row
from lessmore_client.scan.line_hash import hash_line
from lessmore_client.scan.results import Check, Finding, Scan
from lessmore_client.scan.severity import SECURITY_SCORE_BY_SEVERITY
from lessmore_client.scan.text_report import describe_project_overrides

type JsonObject = dict[str, Any]

_SCHEMA_URI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_URI_BASE_ID = "SRCROOT"

# GitHub rejects a log with over 25,000 results, or a result with over 10,000 steps or 1,000 locations.
_MAX_RESULTS = 25_000
_MAX_FLOWS = 10
_MAX_FLOW_STEPS = 1000
_MAX_LOCATIONS = 100
_MAX_DESCRIPTION_LENGTH = 1024


def build_sarif_log(scan: Scan, queries_path: Path | None = None) -> JsonObject:
    """A result without a file, such as a count, is located at `queries_path` or else at the project."""
    locator = _Locator(scan, queries_path)
    driver = {
        "name": "Lessmore",
        "version": version("lessmore"),
        "rules": [_build_rule(check) for check in scan.checks.values()],
    }
    invocation = {
        "executionSuccessful": not scan.failures,
        "toolExecutionNotifications": list(_build_notifications(scan, locator)),
    }
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_URI_BASE_ID: {"uri": locator.root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": list(_build_results(scan, locator)),
        "properties": {
            "complete": scan.complete,
            "languages": scan.languages,
            "configuration": scan.configuration_summary,
        },
    }
    return {"$schema": _SCHEMA_URI, "version": "2.1.0", "runs": [run]}


class _Locator:
    """Builds locations relative to the root of the git work tree, or to the project if there is none."""

    def __init__(self, scan: Scan, queries_path: Path | None) -> None:
        project_path = Path(scan.project)
        directory = project_path if project_path.is_dir() else project_path.parent
        self.root = next(
            (path for path in (directory, *directory.parents) if (path / ".git").exists()), directory
        )
        self._prefix = directory.relative_to(self.root)
        self._source_files = scan.source_files
        self._default_path = project_path.relative_to(self.root)
        if queries_path and queries_path.resolve().is_relative_to(self.root):
            self._default_path = queries_path.resolve().relative_to(self.root)

    def build_location(self, row: Row) -> JsonObject:
        path = self._prefix / row["file"] if row.get("file") else self._default_path
        line_number = max(row.get("lineNumber") or 1, 1)
        region = {"startLine": line_number}
        if line := (get_source_line(self._source_files, row) or "").rstrip():
            start_column = len(line) - len(line.lstrip()) + 1
            region |= {"startColumn": start_column, "endLine": line_number, "endColumn": len(line) + 1}
        artifact = {"uri": quote(path.as_posix(), errors="surrogateescape"), "uriBaseId": _URI_BASE_ID}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _build_rule(check: Check) -> JsonObject:
    title = check.title or check.name
    description = check.description or title
    properties: JsonObject = {"tags": []}
    if check.cwe or check.query.get("sink"):
        properties = {
            "tags": ["security", *([f"external/cwe/cwe-{check.cwe}"] if check.cwe else [])],
            "security-severity": SECURITY_SCORE_BY_SEVERITY[check.severity],
        }
    help_text = (
        f"{description}\n\nTo suppress a finding, add the comment `lessmore-ignore: {check.name} REASON`."
    )
    return {
        "id": check.name,
        "shortDescription": _build_message(title, _MAX_DESCRIPTION_LENGTH),
        "fullDescription": _build_message(description, _MAX_DESCRIPTION_LENGTH),
        "help": _build_message(help_text),
        "defaultConfiguration": {"level": check.level},
        "properties": properties,
    }


def _build_results(scan: Scan, locator: _Locator) -> Iterator[JsonObject]:
    occurrence_counts: Counter[str] = Counter()
    for finding in [*scan.findings, *scan.suppressed][:_MAX_RESULTS]:
        digest = _hash_finding(finding)
        occurrence_counts[digest] += 1
        fingerprint = f"{digest}:{occurrence_counts[digest]}"
        result: JsonObject = {
            "ruleId": finding.check.name,
            "level": finding.check.level,
            "message": _build_message(_summarize_finding(finding)),
            "locations": [locator.build_location(finding.row)],
            "partialFingerprints": {
                "primaryLocationLineHash": _hash_primary_line(scan, finding.row) or fingerprint,
                "lessmore/v1": fingerprint,
            },
            "suppressions": [],
        }
        if finding.suppression_reason:
            result["suppressions"].append({"kind": "inSource", "justification": finding.suppression_reason})
        if finding.baseline_state:
            result["baselineState"] = finding.baseline_state
        if finding.flows:
            result["codeFlows"] = [
                _build_code_flow(flow, locator) for flow in finding.flows[:_MAX_FLOWS] if flow["path"]
            ]
        if finding.related:
            result["relatedLocations"] = [
                _build_code_location(sink.row, locator) | {"id": index}
                for index, sink in enumerate(finding.related[:_MAX_LOCATIONS], 1)
            ]
        yield result


def _summarize_finding(finding: Finding) -> str:
    title = finding.check.title or finding.check.name
    if not finding.flows:
        return f"{title}: {', '.join(f'{column} = {value}' for column, value in finding.row.items())}"
    summary = f"{title}: {render_headline(finding.flows[0], finding.row).plain}"
    if len(finding.flows) > 1:
        summary += f" ({len(finding.flows)} sources in all)"
    if finding.related:
        summary += f". It also reaches {', '.join(describe_element(sink.row) for sink in finding.related)}"
    return f"{summary}."


def _hash_finding(finding: Finding) -> str:
    """Omits the line number, so that a finding keeps its identity when the code above it changes."""
    values = (value for column, value in finding.row.items() if column != "lineNumber")
    return hashlib.sha256(ascii([finding.check.name, *values]).encode()).hexdigest()[:16]


def _hash_primary_line(scan: Scan, row: Row) -> str | None:
    if (lines := scan.source_files.get(row.get("file") or "")) and row.get("lineNumber"):
        return hash_line("\n".join(lines) + "\n", row["lineNumber"])
    return None


def _build_code_flow(flow: Row, locator: _Locator) -> JsonObject:
    steps = flow["path"]
    if len(steps) > _MAX_FLOW_STEPS:
        steps = steps[: _MAX_FLOW_STEPS // 2] + steps[-_MAX_FLOW_STEPS // 2 :]
    locations = [{"location": _build_code_location(step, locator)} for step in steps]
    return {
        "message": _build_message(f"From {describe_element(flow['source'])}"),
        "threadFlows": [{"locations": locations}],
    }


def _build_code_location(row: Row, locator: _Locator) -> JsonObject:
    return locator.build_location(row) | ({"message": _build_message(row["code"])} if row["code"] else {})


def _build_notifications(scan: Scan, locator: _Locator) -> Iterator[JsonObject]:
    for failure in scan.failures:
        yield {"level": "error", "message": _build_message(failure)}
    for gap in scan.gaps:
        locations = [locator.build_location({"file": path}) for path in gap.files[:_MAX_LOCATIONS]]
        yield {"level": "warning", "message": _build_message(gap.message), "locations": locations}
    if (omitted_count := len(scan.findings) + len(scan.suppressed) - _MAX_RESULTS) > 0:
        message = f"The last {omitted_count:,} results are omitted, as the limit is {_MAX_RESULTS:,}."
        yield {"level": "warning", "message": _build_message(message)}
    gap_messages = {gap.message for gap in scan.gaps}
    for note in (*describe_project_overrides(scan), *scan.notes):
        if note not in gap_messages:
            yield {"level": "note", "message": _build_message(note)}


def _build_message(text: str, max_length: int | None = None) -> JsonObject:
    """Escapes braces, which SARIF reads as a placeholder, and square brackets, which it reads as a link."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", escape_control_characters(text))
    escaped = escaped.replace("{", "{{").replace("}", "}}")
    if max_length and len(escaped) > max_length:
        escaped = escaped[: max_length - 1].rstrip("\\{}") + "…"
    return {"text": escaped}
