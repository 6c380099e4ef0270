"""A scan as JSON. `baseline` reads this format back."""

from typing import Any

from lessmore_client.scan.results import Finding, Scan
from lessmore_ir.formats.documents import FORMAT_VERSION


def build_json_report(scan: Scan) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        "project": scan.project,
        "language": scan.languages[0],
        "languages": scan.languages,
        "library_languages": scan.library_languages,
        "checks": [check.model_dump() for check in scan.checks.values()],
        "findings": [_serialize_finding(finding) for finding in scan.findings],
        "suppressed": [
            _serialize_finding(finding) | {"reason": finding.suppression_reason}
            for finding in scan.suppressed
        ],
        "configuration": scan.configuration_summary,
        "complete": scan.complete,
        "gaps": [gap._asdict() for gap in scan.gaps],
        "unparsed": scan.unparsed,
        "failures": scan.failures,
        "notes": scan.notes,
    }


def _serialize_finding(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.check.name,
        "cwe": finding.check.cwe,
        "severity": finding.check.severity,
        "language": finding.language,
        **({"baseline_state": finding.baseline_state} if finding.baseline_state else {}),
        **finding.row,
        "flows": finding.flows,
        "related_sinks": [{**sink.row, "flows": sink.flows} for sink in finding.related],
    }
