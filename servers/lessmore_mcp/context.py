"""The state of one tool call: the workspace, the deadline, the progress callback and the open project."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcp.server.context import ServerRequestContext

from lessmore_engine.progress import AsyncProgressCallback
from lessmore_engine.projects.graph import Graph, Page
from lessmore_engine.projects.project import Project
from lessmore_engine.projects.workspace import Workspace
from lessmore_ir.formats.config import ProjectConfig
from lessmore_ir.planner.mapper import map_count
from lessmore_ir.planner.plan import Plan
from lessmore_ir.presets import load_project_presets
from lessmore_ir.syntax.query import Selector
from lessmore_ir.syntax.selectors import Preset
from lessmore_mcp.limits import DEFAULT_TIMEOUT_SECONDS, MAX_BUILD_WAIT_SECONDS

type RequestContext = ServerRequestContext[Workspace, Any]


@dataclass(frozen=True)
class ToolContext:
    workspace: Workspace
    on_progress: AsyncProgressCallback | None = None
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
    untruncated: bool = False
    """Whether the request has `UNTRUNCATED_KEY`."""
    start_time: float = field(default_factory=time.monotonic)

    @property
    def remaining_seconds(self) -> float:
        return max(round(self.timeout_seconds - self._elapsed_seconds), 1)

    async def load_project(self, path: str | None) -> ProjectContext:
        return await self.wait_for_graph(self.workspace.get_project(path))

    async def wait_for_graph(self, project: Project) -> ProjectContext:
        graph = await project.get_graph(self._build_wait_seconds, self.on_progress)
        return ProjectContext(self, project, graph, *project.read_config())

    async def wait_for_overlays(self, graph: Graph) -> None:
        await graph.overlays.wait_until_ready(self._build_wait_seconds, self.on_progress)

    @property
    def _elapsed_seconds(self) -> float:
        return time.monotonic() - self.start_time

    @property
    def _build_wait_seconds(self) -> float:
        """Leaves at least a third of the timeout for the query."""
        return min(MAX_BUILD_WAIT_SECONDS, self.timeout_seconds * 2 / 3) - self._elapsed_seconds


@dataclass(frozen=True)
class ProjectContext:
    """A project with its current graph and configuration."""

    tool_context: ToolContext
    project: Project
    graph: Graph
    config_path: Path | None
    config: ProjectConfig

    @property
    def presets(self) -> Mapping[str, Preset]:
        return load_project_presets(self.graph.language, self.config)

    async def run_plan(self, plan: Plan, offset: int = 0, limit: int = 0) -> Page:
        return await self.graph.run_plan(plan.json, offset, limit, self.tool_context.remaining_seconds)

    async def count_elements(self, *selectors: Selector, as_sinks: bool = False) -> int:
        return (await self.run_plan(map_count(selectors, as_sinks))).total
