"""Scans each language of a project in turn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessmore_client.connection.session import Connection, ProgressCallback, ToolResult
from lessmore_client.connection.sources import fetch_source_files
from lessmore_client.errors import ToolError, UserError
from lessmore_client.saved_queries import SavedQuery
from lessmore_client.scan.baseline import Baseline, compare_with_baseline
from lessmore_client.scan.checks import CheckResults, build_preset_checks, build_saved_check, run_checks
from lessmore_client.scan.coverage import record_check_results, record_project_diagnostics
from lessmore_client.scan.grouping import group_findings, rank_findings
from lessmore_client.scan.libraries import describe_library_scan, detect_library
from lessmore_client.scan.results import Check, Gap, Scan
from lessmore_client.scan.suppression import apply_ignore_comments
from lessmore_ir.errors import describe_unknown_value
from lessmore_ir.formats.config import parse_config
lazy from lessmore_ir.presets import check_project_presets


@dataclass(frozen=True)
class ScanOptions:
    languages: Sequence[str] = ()
    """Empty for every supported language of the project."""
    saved_queries: Sequence[SavedQuery] | None = None
    """None to run the presets."""
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    baseline: Baseline | None = None
    honour_ignore_comments: bool = True
    is_library: bool = False
    """True to treat the public API as input even if the project has entry points."""


async def scan_project(
    connection: Connection, path: Path, options: ScanOptions, on_progress: ProgressCallback
) -> Scan:
    project = await connection.open_project(path, next(iter(options.languages), None), on_progress)
    languages = list(dict.fromkeys([project["language"], *(options.languages or project["languages"])]))
    scan = Scan(project["project"], project["configuration"])
    _validate_configuration(project, options)
    available_names: dict[str, None] = {}
    results_by_language: dict[str, CheckResults] = {}
    for language in languages:
        try:
            if language != project["language"]:
                project = await connection.open_project(path, language, on_progress)
            is_library = options.saved_queries is None and await detect_library(
                connection, project, options.is_library
            )
        except ToolError as error:
            scan.failures.append(f"The {language} files were not scanned: {error}")
            continue
        if is_library:
            scan.library_languages.append(language)
            scan.add_note(describe_library_scan(language, options.is_library))
        available_checks = _build_checks(project, options, is_library)
        available_names |= dict.fromkeys(check.name for check in available_checks)
        if language == languages[-1] and not scan.failures:
            _validate_check_names(available_names, options)
        checks = _select_checks(scan, language, available_checks, options)
        results = results_by_language[language] = await run_checks(connection, project, checks, on_progress)
        await _record_language(connection, scan, project, results, options)

    record_check_results(scan, results_by_language)
    if options.honour_ignore_comments:
        apply_ignore_comments(scan)
    if options.baseline is not None:
        scan.findings = compare_with_baseline(scan.findings, options.baseline)
    scan.findings = rank_findings(group_findings(scan.findings, scan.source_files))
    return scan


def _validate_configuration(project: ToolResult, options: ScanOptions) -> None:
    """Rejects a preset or selector that has no effect, such as a misspelt one."""
    if config_path := project["configuration"]:
        check_project_presets(
            parse_config(Path(config_path).read_bytes(), config_path),
            list(project["languages"] or [project["language"]]),
            [saved_query.query for saved_query in options.saved_queries or ()],
        )


def _build_checks(project: ToolResult, options: ScanOptions, is_library: bool) -> list[Check]:
    if options.saved_queries is None:
        return build_preset_checks(project, is_library)
    return [build_saved_check(saved_query) for saved_query in options.saved_queries]


def _validate_check_names(available_names: Collection[str], options: ScanOptions) -> None:
    for name in (*options.only, *options.skip):
        if name not in available_names:
            raise UserError(describe_unknown_value("check", name, available_names))
    if all(name in options.skip for name in options.only or available_names):
        raise UserError("There is no check to run. Pass --queries FILE, or define presets in lessmore.toml.")


def _select_checks(scan: Scan, language: str, checks: Sequence[Check], options: ScanOptions) -> list[Check]:
    """Applies `only` and `skip`. A requested check that `language` lacks is recorded as a gap."""
    names = [check.name for check in checks]
    selected_names = [name for name in options.only or names if name not in options.skip]
    for name in selected_names:
        if name not in names:
            scan.add_gap(
                Gap("unsupported_check", f"The check {name!r} does not exist for the {language} files.")
            )
    if not names:
        scan.add_gap(Gap("unsupported_check", f"There are no checks for the {language} files."))
    selected_checks = [check for check in checks if check.name in selected_names]
    for check in selected_checks:
        scan.checks.setdefault(check.name, check)
    return selected_checks


async def _record_language(
    connection: Connection, scan: Scan, project: ToolResult, results: CheckResults, options: ScanOptions
) -> None:
    """Must run before the next language is opened, as the server reads sources from the open graph only."""
    scan.languages.append(project["language"])
    scan.findings += results.findings
    locations = [finding.row for finding in results.findings]
    locations += [step for finding in results.findings for flow in finding.flows[:1] for step in flow["path"]]
    source_files = await fetch_source_files(connection, scan.project, (row.get("file") for row in locations))
    scan.source_files = {**scan.source_files, **source_files}
    record_project_diagnostics(scan, project, options.languages)
    # An edit during the scan rebuilds the graph, possibly with new gaps.
    record_project_diagnostics(scan, await connection.open_project(Path(scan.project)), options.languages)
