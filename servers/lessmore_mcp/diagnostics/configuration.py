"""Counts what the configuration's sanitisers and guards clear. A repository can ship any lessmore.toml."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lessmore_engine.errors import QueryTimeoutError
from lessmore_ir.diagnostics import ClearedByConfiguration, Diagnostic
from lessmore_ir.planner.mapper import map_query
from lessmore_ir.presets import remove_project_sanitisers
from lessmore_ir.syntax.parser import parse_query
from lessmore_ir.syntax.query import Flow, Output, Query, Selector
from lessmore_mcp.context import ProjectContext


async def check_configured_sanitisers(
    project: ProjectContext, query_fields: Mapping[str, Any], query: Query
) -> list[Diagnostic]:
    """Compares `query` with the parse of the same `query_fields` under the built-in sanitisers alone."""
    if not any(preset.sanitisers or preset.guards for preset in project.config.presets.values()):
        return []
    language = project.graph.language
    baseline = parse_query(query_fields, remove_project_sanitisers(project.presets, language), language)
    if baseline == query:
        return []
    try:
        count = await _count_results(project, baseline.subject) - await _count_results(project, query.subject)
    except QueryTimeoutError:
        return [ClearedByConfiguration(None)]
    return [ClearedByConfiguration(count)] if count > 0 else []


async def _count_results(project: ProjectContext, subject: Selector | Flow) -> int:
    if isinstance(subject, Selector):
        return await project.count_elements(subject)
    return (
        await project.run_plan(map_query(Query(replace(subject, report="sinks"), Output(("file",)))))
    ).total
