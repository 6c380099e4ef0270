"""Runs each task's gold queries, and compares their rows with its answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessmore_benchmark.scoring import RowSet, extract_row_set
from lessmore_benchmark.tasks import Suite, Task
from lessmore_client.agents.project import Project
from lessmore_client.connection.session import Connection, connect
from lessmore_client.errors import ToolError
from lessmore_client.rendering.progress import show_progress_bar


@dataclass(frozen=True)
class Verdict:
    missing: RowSet = frozenset()
    extra: RowSet = frozenset()
    error: str | None = None

    @property
    def is_exact(self) -> bool:
        return not self.missing and not self.extra and self.error is None


async def open_corpus(connection: Connection, directory: Path) -> Project:
    with show_progress_bar() as on_progress:
        return await Project.create(
            connection, await connection.open_project(directory, on_progress=on_progress)
        )


async def validate_suite(
    suite: Suite, directories: Mapping[str, Path], on_task: Callable[[Task, dict[str, Verdict]], None]
) -> None:
    async with connect(list(directories.values())) as connection:
        for corpus, directory in directories.items():
            project = await open_corpus(connection, directory)
            for task in suite.tasks:
                if task.corpus == corpus:
                    on_task(task, await validate_task(project, task))


async def validate_task(project: Project, task: Task) -> dict[str, Verdict]:
    """Returns a verdict for each gold query that `task` has, by its field name: `cpgql` or `query`."""
    verdicts = {}
    if task.cpgql:
        verdicts["cpgql"] = await _validate_query(project, task, "run_cpgql", {"query": task.cpgql})
    if task.query:
        verdicts["query"] = await _validate_query(project, task, "structured_query", task.query)
    return verdicts


async def _validate_query(project: Project, task: Task, tool: str, arguments: Mapping[str, Any]) -> Verdict:
    try:
        result = await project.call_tool(tool, arguments, untruncated=True)
    except ToolError as error:
        return Verdict(error=str(error))
    actual = extract_row_set(result["value" if tool == "run_cpgql" else "rows"], task.keys)
    return Verdict(missing=task.expected_rows - actual, extra=actual - task.expected_rows)
