"""Merges the sinks of one flaw into one finding, and ranks the findings."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from lessmore_client.connection.sources import SourceFiles, get_source_line
from lessmore_client.rendering.tables import Row
from lessmore_client.scan.results import Finding
from lessmore_client.scan.severity import SEVERITIES

_STRING_COMPOSITION = re.compile(r"[+%{]")
"""Concatenation, a format specifier or interpolation."""
_RESOURCE_CWES = (22, 918)
"""The value names a file or a host, so different operations on it are one flaw."""


def group_findings(findings: Sequence[Finding], source_files: SourceFiles) -> list[Finding]:
    """The last sink represents its group, since tests such as `exists` precede the operation they guard."""
    groups: defaultdict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[_get_flaw_key(finding, source_files)].append(finding)
    merged_findings = []
    for group in groups.values():
        *related, primary = sorted(group, key=lambda finding: finding.row.get("lineNumber") or 0)
        states = {finding.baseline_state for finding in group}
        state = primary.baseline_state if len(states) == 1 else "updated"
        merged_findings.append(replace(primary, related=related, baseline_state=state))
    return merged_findings


def rank_findings(findings: Sequence[Finding]) -> list[Finding]:
    """Orders by descending severity, keeping each check's findings together."""
    check_names = list(dict.fromkeys(finding.check.name for finding in findings))
    return sorted(
        findings,
        key=lambda finding: (
            -SEVERITIES.index(finding.check.severity),
            check_names.index(finding.check.name),
        ),
    )


def _get_flaw_key(finding: Finding, source_files: SourceFiles) -> Hashable:
    """Equal for the sinks of one method that receive the same value, so that one fix clears them all.

    A sink that composes its own string, such as a second SQL statement, is a flaw of its own.
    """
    if (
        not finding.flows
        or any(len(flow["path"]) == 1 for flow in finding.flows)
        or _STRING_COMPOSITION.search(finding.row["code"])
        or not _shares_identifier(finding.row["code"], finding.flows[0]["path"][-2], source_files)
    ):
        return id(finding)
    value_origins = frozenset(repr((flow["source"], flow["path"][-2:-1])) for flow in finding.flows)
    scope = tuple(finding.row.get(column) for column in ("file", "class", "method"))
    callee = None if finding.check.cwe in _RESOURCE_CWES else finding.row.get("name")
    return finding.check.name, scope, callee, value_origins


def _shares_identifier(sink_code: str, previous_step: Row, source_files: SourceFiles) -> bool:
    """False if the sink's variable is defined on the sink's own line, for which a path has no extra step."""
    previous_code = f"{previous_step['code']} {get_source_line(source_files, previous_step) or ''}"
    return not set(re.findall(r"\w+", sink_code)).isdisjoint(re.findall(r"\w+", previous_code))
