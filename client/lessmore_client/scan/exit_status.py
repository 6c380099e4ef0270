"""The exit status of a scan."""

from lessmore_client.scan.results import Scan
from lessmore_client.scan.severity import SEVERITIES
from lessmore_client.subcommands import EXIT_ERROR
from lessmore_ir.formats.config import Severity

_EXIT_CLEAN, _EXIT_FINDINGS, _EXIT_INCOMPLETE = 0, 1, 3


def get_exit_status(scan: Scan, min_severity: Severity = "low") -> int:
    """Counts the findings that are at least `min_severity` and are not in the baseline."""
    if scan.failures:
        return EXIT_ERROR
    failing_severities = SEVERITIES[SEVERITIES.index(min_severity) :]
    if any(
        finding.check.severity in failing_severities and finding.baseline_state != "unchanged"
        for finding in scan.findings
    ):
        return _EXIT_FINDINGS
    return _EXIT_CLEAN if scan.complete else _EXIT_INCOMPLETE
