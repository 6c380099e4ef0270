"""Classifies the server's diagnostics as gaps in a scan, notes, or effects of the configuration."""

from collections.abc import Mapping, Sequence

from lessmore_client.connection.session import ToolResult
from lessmore_client.scan.checks import REQUEST_PRESET, CheckResults
from lessmore_client.scan.results import NO_INPUT, Check, Gap, Scan
from lessmore_ir.diagnostics import (
    AssumedEncoding,
    ClearedByConfiguration,
    Diagnostic,
    EmptyFlowSelector,
    EmptyPreset,
    ExcludedFiles,
    IncompleteCoverage,
    LimitedFlows,
    NoElements,
    NoRecognisedEndpoints,
    UnmatchedFilter,
    UnselectedLanguages,
    UnsupportedLanguages,
)
from lessmore_ir.protocol import Note

_NO_SOURCES, _NO_SINKS = EmptyPreset("source"), EmptyPreset("sink")


def record_project_diagnostics(scan: Scan, project: ToolResult, selected_languages: Sequence[str]) -> None:
    """Fails closed: a diagnostic is a gap unless it is known to be harmless or the user asked for it."""
    scan.unparsed += [path for path in project["unparsed"] if path not in scan.unparsed]
    for diagnostic, message in project.diagnostics:
        match diagnostic:
            case ExcludedFiles():
                scan.excluded_file_count = diagnostic.file_count
            case UnselectedLanguages() | UnsupportedLanguages() if selected_languages:
                if skipped := sorted(diagnostic.file_counts.keys() - selected_languages):
                    scan.add_note(f"Not scanned, because of --language: {', '.join(skipped)}.")
            case UnselectedLanguages():
                pass  # Each is scanned in turn.
            case AssumedEncoding():
                scan.add_note(message)
            case _:
                scan.add_note(message)
                scan.add_gap(Gap(diagnostic.code, message, getattr(diagnostic, "files", ())))


def record_check_results(scan: Scan, results_by_language: Mapping[str, CheckResults]) -> None:
    """`results_by_language` starts with the project's main language."""
    executed_names = {
        check.name for results in results_by_language.values() for check, _ in results.diagnostics
    }
    for language, results in results_by_language.items():
        scope = f" on the {language} files" if len(results_by_language) > 1 else ""
        for check, notes in results.diagnostics:
            _record_query_diagnostics(scan, check, notes, scope)
        for check, error in results.errors:
            message = f"The check {check.name!r} did not run{scope}: {error}"
            # A query that is valid in another language uses a feature that this language lacks.
            if error.kind == "invalid" and check.name in executed_names:
                scan.add_gap(Gap("unsupported_check", message))
            else:
                scan.failures.append(message)
    _record_missing_input(scan, results_by_language)


def _record_query_diagnostics(scan: Scan, check: Check, notes: Sequence[Note], scope: str) -> None:
    for diagnostic, message in notes:
        match diagnostic:
            case ClearedByConfiguration(count=count):
                subtotal = scan.cleared_counts.get(check.name, 0)
                if count != 0:
                    scan.cleared_counts[check.name] = (
                        None if count is None or subtotal is None else subtotal + count
                    )
            case UnmatchedFilter() | NoElements() if check.description and "preset" in check.query:
                pass  # A built-in check that needs no flow has no findings.
            case _ if code := _find_recognition_failure(diagnostic):
                scan.add_gap(Gap(code, f"{check.name}{scope}: {message}"))
            case IncompleteCoverage() | EmptyPreset(role="sink"):
                pass  # The project's diagnostics give the former in full, and the latter is normal.
            case EmptyPreset() if _uses_request_sources(check):
                pass  # Reported once for each language.
            case LimitedFlows():
                scan.add_note(message)  # Without the check's name, so that it is listed once.
            case _ if diagnostic.severity != "info":
                scan.add_note(f"{check.name}{scope}: {message}")


def _find_recognition_failure(diagnostic: Diagnostic) -> str | None:
    """Returns the diagnostic's code if a selector is empty only because its elements were not recognised."""
    match diagnostic:
        case NoRecognisedEndpoints() | NoElements(is_prebuilt_graph=True):
            return diagnostic.code
        case UnmatchedFilter(cause=Diagnostic() as cause) | EmptyFlowSelector(cause=Diagnostic() as cause):
            return _find_recognition_failure(cause)
    return None


def _record_missing_input(scan: Scan, results_by_language: Mapping[str, CheckResults]) -> None:
    """Records a gap for sinks that could not be checked, because no input was recognised.

    The exception is a secondary language, such as the build scripts of an application whose input was found.
    """
    diagnostics_by_language = {
        language: [
            [note.diagnostic for note in notes]
            for check, notes in results.diagnostics
            if _uses_request_sources(check)
        ]
        for language, results in results_by_language.items()
    }
    has_input = any(
        _NO_SOURCES not in diagnostics
        for per_check in diagnostics_by_language.values()
        for diagnostics in per_check
    )
    for index, (language, per_check) in enumerate(diagnostics_by_language.items()):
        without_input = [diagnostics for diagnostics in per_check if _NO_SOURCES in diagnostics]
        if not without_input:
            continue
        message = (
            f"No untrusted input was recognised in the {language} files, so no flow was searched for. "
            f"If they have any, add its sources to the preset `{REQUEST_PRESET}` in lessmore.toml."
        )
        scan.add_note(message)
        if any(_NO_SINKS not in diagnostics for diagnostics in without_input) and (
            index == 0 or not has_input
        ):
            scan.add_gap(Gap(NO_INPUT, message))


def _uses_request_sources(check: Check) -> bool:
    match check.query.get("source"):
        case {"preset": [*names]}:
            return REQUEST_PRESET in names
        case source:
            return source in (REQUEST_PRESET, {"preset": REQUEST_PRESET})
