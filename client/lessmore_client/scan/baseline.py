"""Compares findings with an earlier JSON report."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import eq, le
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from lessmore_client.errors import UserError
from lessmore_client.rendering.tables import Row
from lessmore_client.scan.results import BaselineState, Finding
from lessmore_ir.formats.documents import FORMAT_VERSION, format_validation_error
from lessmore_ir.text import decode_text

type _Sources = frozenset[str]
type Baseline = Mapping[tuple[str, str], Sequence[_Sources]]
"""For each check and sink identity, the source identities of every such sink."""

_UNSTABLE_COLUMNS = ("lineNumber", "firstLine", "lines")
_MATCH_PASSES: tuple[tuple[Callable[[_Sources, _Sources], bool], BaselineState], ...] = (
    (eq, "unchanged"),
    (le, "unchanged"),
    (lambda sources, baseline_sources: True, "updated"),
)
"""Exact matches are made first, so that the right one of several identical sinks remains as new."""


class _ReportedFlow(BaseModel):
    source: dict[str, Any]


class _ReportedSink(BaseModel):
    """The extra fields are the columns of the row."""

    model_config = ConfigDict(extra="allow", defer_build=True)
    flows: list[_ReportedFlow]


class _ReportedFinding(_ReportedSink):
    check: str
    cwe: int | None = None
    language: str | None = None
    severity: str | None = None
    baseline_state: str | None = None
    related_sinks: list[_ReportedSink] = []


class _Report(BaseModel):
    model_config = ConfigDict(defer_build=True)
    version: int
    findings: list[_ReportedFinding]


def load_baseline(path: Path) -> Baseline:
    try:
        report = _Report.model_validate_json(decode_text(path.read_bytes()))
    except ValidationError as error:
        reason = format_validation_error(error)
        raise UserError(
            f"--baseline {path} is not a report of `lessmore scan --format json`: {reason}"
        ) from error
    if report.version != FORMAT_VERSION:
        raise UserError(f"--baseline {path} has format version {report.version}, expected {FORMAT_VERSION}.")
    baseline = defaultdict(list)
    for finding in report.findings:
        for sink in (finding, *finding.related_sinks):
            sources = _identify_sources(flow.source for flow in sink.flows)
            baseline[finding.check, _identify_row(sink.model_extra or {})].append(sources)
    return baseline


def compare_with_baseline(findings: Sequence[Finding], baseline: Baseline) -> list[Finding]:
    """Sets each `baseline_state`. A baseline entry matches one finding at most, so a copied flaw is new."""
    unmatched = {key: list(entries) for key, entries in baseline.items()}
    states: dict[int, BaselineState] = {}
    for is_match, state in _MATCH_PASSES:
        for index, finding in enumerate(findings):
            if index in states:
                continue
            entries = unmatched.get((finding.check.name, _identify_row(finding.row)), [])
            sources = _identify_sources(flow["source"] for flow in finding.flows)
            if matches := [entry for entry in entries if is_match(sources, entry)]:
                entries.remove(matches[0])
                states[index] = state
    return [
        replace(finding, baseline_state=states.get(index, "new")) for index, finding in enumerate(findings)
    ]


def _identify_sources(sources: Iterable[Row]) -> _Sources:
    return frozenset(map(_identify_row, sources))


def _identify_row(row: Row) -> str:
    """Ignores line numbers and the whitespace in `code`, so that moved or reformatted code still matches."""
    columns = {name: value for name, value in row.items() if name not in _UNSTABLE_COLUMNS}
    return json.dumps(columns | {"code": "".join(str(columns.get("code")).split())}, sort_keys=True)
