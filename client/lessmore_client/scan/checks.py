"""Builds a scan's checks, and runs them on the graph of one language."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lessmore_client.connection.session import Connection, ProgressCallback, ToolResult
from lessmore_client.errors import ToolError
from lessmore_client.rendering.flows import get_sink_columns, is_flow
from lessmore_client.rendering.tables import Row
from lessmore_client.saved_queries import SavedQuery
from lessmore_client.scan.results import Check, Finding
from lessmore_client.scan.severity import LEVEL_BY_SEVERITY, SEVERITY_BY_LEVEL
from lessmore_ir.protocol import Note
from lessmore_ir.syntax.kinds import DATA_FLOW

REQUEST_PRESET = "request"
PUBLIC_API_PRESET = "public_api"
MAX_PATHS_PER_CHECK = 500
_FINDING_COLUMNS = ["name", "code", "method", "class", "file", "lineNumber"]


@dataclass
class CheckResults:
    findings: list[Finding] = field(default_factory=list)
    """One for each sink."""
    diagnostics: list[tuple[Check, Sequence[Note]]] = field(default_factory=list)
    """One entry for each check that ran."""
    errors: list[tuple[Check, ToolError]] = field(default_factory=list)


def build_preset_checks(project: ToolResult, is_library: bool) -> list[Check]:
    """Returns the checks of the presets with sinks. Their sources are their own, or else `request`."""
    return [
        Check(
            name=name,
            title=preset["title"],
            cwe=preset["cwe"],
            severity=preset["severity"],
            level=LEVEL_BY_SEVERITY[preset["severity"]],
            description=preset["description"],
            query=query,
            is_preset_flow=preset["needs_flow"],
        )
        for name, preset in project["presets"].items()
        if "sink" in preset["roles"]
        for query in _build_queries(project["presets"], name, is_library)
    ]


def _build_queries(presets: Mapping[str, Any], name: str, is_library: bool) -> list[dict[str, Any]]:
    preset = presets[name]
    if not preset["needs_flow"]:
        return build_listing_queries(name, preset)
    sources = [name if "source" in preset["roles"] else REQUEST_PRESET]
    if is_library:
        sources.append(PUBLIC_API_PRESET)
    sources += (extra for extra in preset["extra_inputs"] if extra in presets)
    source = {"preset": sources if len(sources) > 1 else sources[0]}
    return [{"query_type": DATA_FLOW, "source": source, "sink": {"preset": name}, "report": "pairs"}]


def build_listing_queries(name: str, preset: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Returns one query for each kind of element that the preset selects."""
    return [
        {"query_type": query_type, "preset": name, "output_columns": _FINDING_COLUMNS}
        for query_type in preset["query_types"]
    ]


def build_saved_check(saved_query: SavedQuery) -> Check:
    return Check(**dict(saved_query), severity=SEVERITY_BY_LEVEL[saved_query.level])


async def run_checks(
    connection: Connection, project: ToolResult, checks: Sequence[Check], on_progress: ProgressCallback
) -> CheckResults:
    """Records the error of a check that fails, and continues with the next."""
    results = CheckResults()
    for index, check in enumerate(checks):
        on_progress(index / len(checks), check.title or check.name)
        try:
            listing = await _fetch_rows(connection, project, check)
        except ToolError as error:
            results.errors.append((check, error))
        else:
            results.findings += _build_findings(check, project["language"], listing["rows"])
            results.diagnostics.append((check, listing.diagnostics))
    return results


async def _fetch_rows(connection: Connection, project: ToolResult, check: Check) -> ToolResult:
    """Above `MAX_PATHS_PER_CHECK` flows, a preset's check has a path only from each sink's nearest source."""

    async def fetch_listing(max_rows: int | None = None, **fields: object) -> ToolResult:
        # A saved `cursor` would skip the rows before it.
        query = {name: value for name, value in check.query.items() if name != "cursor"}
        arguments = query | fields | {"project": project["project"]}
        return await connection.fetch_all_rows("structured_query", arguments, max_rows)

    if not check.is_preset_flow:
        return await fetch_listing()
    listing = await fetch_listing(max_rows=MAX_PATHS_PER_CHECK)
    if not listing["next_cursor"]:
        return listing
    listing = await fetch_listing(report="sinks")
    pairs = await fetch_listing(
        output_columns=[*get_sink_columns(listing["rows"][0]), "source"], distinct=True
    )
    traced = {repr((get_sink_columns(row), row["source"])) for row in listing["rows"]}
    listing["rows"].extend(
        row | {"path": []}
        for row in pairs["rows"]
        if repr((get_sink_columns(row), row["source"])) not in traced
    )
    return listing


def _build_findings(check: Check, language: str, rows: Iterable[Row]) -> list[Finding]:
    findings, rows_by_sink = [], defaultdict(list)
    for row in rows:
        if is_flow(row):
            rows_by_sink[repr(get_sink_columns(row) if check.is_preset_flow else _get_sink(row))].append(row)
        else:
            findings.append(Finding(check, language, row))
    for sink_rows in rows_by_sink.values():
        flows = [
            {"source": row["source"], "path": row["path"]}
            for row in sorted(sink_rows, key=lambda row: (not row["path"], len(row["path"])))
        ]
        findings.append(Finding(check, language, _get_sink(sink_rows[0]), flows))
    return findings


def _get_sink(row: Row) -> Row:
    """The last step supplies the sink's location if a saved query's `columns` omit it."""
    return {**row["path"][-1], **get_sink_columns(row)}
