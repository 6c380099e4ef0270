"""A scan in the terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from lessmore_client.rendering.console import print_notes
from lessmore_client.rendering.flows import describe_element, render_headline, render_path
from lessmore_client.rendering.tables import format_location, render_rows
from lessmore_client.rendering.text import format_count, render_plain
from lessmore_client.scan.results import NO_INPUT, Check, Finding, Scan

_MAX_LISTED_SOURCES = 5
_GAP_ADVICE = "To leave files out on purpose, list them under `exclude` in lessmore.toml, or pass --language."


def print_report(console: Console, scan: Scan) -> None:
    """Omits the findings that are unchanged since the baseline."""
    findings = [finding for finding in scan.findings if finding.baseline_state != "unchanged"]
    summary_rows = []
    for _, group in groupby(findings, lambda finding: (finding.check.name, finding.check.severity)):
        check_findings = list(group)
        check = check_findings[0].check
        console.print(render_plain(f" {_format_title(check)} ", "bold reverse"), end="\n\n")
        _print_findings(console, scan, check_findings)
        summary_rows.append(
            {
                "findings": len(check_findings),
                "severity": check.severity,
                "check": check.name,
                "title": _format_title(check),
            }
        )
    if summary_rows:
        console.print(render_rows(summary_rows))
        console.print()
    style = "bold green" if scan.complete and not findings else "bold"
    console.print(render_plain(_format_summary(scan, findings), style))
    gap_messages = {gap.message for gap in scan.gaps}
    print_notes(console, (note for note in scan.notes if note not in gap_messages))
    print_omissions(console, scan)


def print_omissions(console: Console, scan: Scan) -> None:
    """Prints every reason for which a flaw may be absent from the findings."""
    for line in describe_project_overrides(scan):
        console.print(render_plain(line, "yellow"))
    if scan.gaps:
        console.print(render_plain("The scan is incomplete.", "bold red"))
        for gap in scan.gaps:
            console.print(render_plain(f"- {gap.message}", "red"))
        if any(gap.code != NO_INPUT for gap in scan.gaps):
            console.print(render_plain(_GAP_ADVICE))
    for failure in scan.failures:
        console.print(render_plain(failure, "bold red"))


def describe_project_overrides(scan: Scan) -> Iterator[str]:
    """Yields what the configuration and the `lessmore-ignore` comments removed from the scan."""
    if scan.cleared_counts:
        counts = (
            f"{'an unknown number of results' if count is None else format_count(count, 'result')} of {name}"
            for name, count in scan.cleared_counts.items()
        )
        yield f"The sanitisers and guards in {scan.configuration_path} cleared {', '.join(counts)}."
    if scan.excluded_file_count:
        yield f"{scan.configuration_path} excluded {format_count(scan.excluded_file_count, 'source file')}."
    if scan.suppressed:
        yield f"lessmore-ignore comments suppressed {format_count(len(scan.suppressed), 'finding')}."


def _format_summary(scan: Scan, findings: Sequence[Finding]) -> str:
    summary = f"{format_count(len(findings), 'finding')} from {format_count(len(scan.checks), 'check')}"
    if len(scan.languages) > 1:
        summary += f" in {', '.join(scan.languages)}"
    if unchanged_count := len(scan.findings) - len(findings):
        summary += f"; {unchanged_count:,} more in the baseline"
    return summary


def _print_findings(console: Console, scan: Scan, findings: Sequence[Finding]) -> None:
    if not findings[0].flows:
        console.print(render_rows([finding.row for finding in findings]))
        console.print()
        return
    for finding in findings:
        shortest_flow, *other_flows = finding.flows
        console.print(render_headline(shortest_flow, finding.row))
        console.print(render_path(shortest_flow["path"], scan.source_files))
        for sink in finding.related:
            _print_detail(
                console, "also reaches", f"{describe_element(sink.row)}, {format_location(sink.row)}"
            )
        sources = [
            f"{describe_element(flow['source'])}, {format_location(flow['source'])}" for flow in other_flows
        ]
        if (omitted_count := len(sources) - _MAX_LISTED_SOURCES) > 1:
            sources[_MAX_LISTED_SOURCES:] = [f"{omitted_count} more (see --format json)"]
        for source in sources:
            _print_detail(console, "also from", source)
        if finding.baseline_state == "updated":
            _print_detail(console, "baseline", "has this flaw, but not all of these sources and sinks")
        console.print()


def _print_detail(console: Console, label: str, text: str) -> None:
    console.print(Padding.indent(Text.assemble((f"{label} ", "dim"), render_plain(text)), 2))


def _format_title(check: Check) -> str:
    return (check.title or check.name) + (f" (CWE-{check.cwe})" if check.cwe else "")
