"""The handler of `open_project`."""

from typing import Any

from lessmore_engine.errors import EngineError, GraphNotReadyError, InvalidRequestError, RequestRejectedError
from lessmore_ir.diagnostics import GraphBuilding
from lessmore_ir.syntax.kinds import KINDS
from lessmore_ir.syntax.query import Selector
from lessmore_ir.syntax.selectors import Preset
from lessmore_ir.syntax.support import is_kind_supported
from lessmore_mcp.context import ProjectContext, ToolContext
from lessmore_mcp.tools.arguments import OpenProjectArguments
from lessmore_mcp.tools.results import ToolOutput

_OVERVIEW_KINDS = ("class", "method", "endpoint")


async def open_project(context: ToolContext, arguments: OpenProjectArguments) -> ToolOutput:
    project = context.workspace.get_project(arguments.path, arguments.language)
    fields: dict[str, Any] = {"state": "ready", "project": str(project.root), "progress": 1.0, "unparsed": []}
    try:
        project_context = await context.wait_for_graph(project)
    except GraphNotReadyError:
        fraction, stage = project.progress
        fields |= {"state": "building", "progress": round(fraction, 2), "stage": stage}
        return ToolOutput(fields, [GraphBuilding()])
    except InvalidRequestError, RequestRejectedError:
        raise
    except EngineError as error:
        return ToolOutput(fields | {"state": "failed", "progress": 0.0, "error": str(error)})
    graph, config_path = project_context.graph, project_context.config_path
    fields |= {
        "language": graph.language,
        "languages": dict(graph.language_file_counts),
        "configuration": config_path and str(config_path),
        "overview": await _build_overview(project_context),
        "unparsed": list(graph.unparsed),
        "presets": {name: _summarize_preset(preset) for name, preset in project_context.presets.items()},
    }
    return ToolOutput(fields, graph.diagnostics)


async def _build_overview(project: ProjectContext) -> dict[str, int | None]:
    """A count is None if it is unknown, because the language or the web framework is not supported."""
    counts = {
        KINDS[kind].query_type: (
            await project.count_elements(Selector(kind))
            if is_kind_supported(project.graph.language, kind)
            else None
        )
        for kind in _OVERVIEW_KINDS
    }
    return {"files": len(project.graph.files), **counts, "endpoints": counts["endpoints"] or None}


def _summarize_preset(preset: Preset) -> dict[str, Any]:
    selectors_by_role = {"source": preset.sources, "sink": preset.sinks, "sanitiser": preset.sanitisers}
    roles = [role for role, selectors in selectors_by_role.items() if selectors]
    return {
        "title": preset.title,
        "cwe": preset.cwe,
        "roles": roles,
        "severity": preset.severity,
        "description": preset.description,
        "query_types": sorted({KINDS[selector.kind].query_type for selector in preset.get_selectors("sink")}),
        "needs_flow": preset.needs_flow,
        "extra_inputs": list(preset.extra_inputs),
    }
