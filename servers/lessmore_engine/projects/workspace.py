"""The served directories, and the projects that are open beneath them."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from lessmore_engine import settings
from lessmore_engine.errors import InvalidRequestError, RequestRejectedError
from lessmore_engine.jvm import prelaunch
from lessmore_engine.projects.importer import Importer
from lessmore_engine.projects.project import Project
from lessmore_engine.sources.location import ProjectLocation
from lessmore_ir.errors import describe_unknown_value
from lessmore_ir.languages import LANGUAGES

MAX_LOADED_PROJECTS = 6

_GRAPH_SUFFIXES = (".bin", ".cpg", ".fg", ".odb", ".zip")


class Workspace:
    def __init__(self, roots: Sequence[Path], config_path: Path | None = None) -> None:
        self.roots = list(dict.fromkeys(Path(os.path.realpath(root)) for root in roots))
        self._config_path = config_path.absolute() if config_path else None
        self._projects: dict[Path, Project] = {}
        self._importer = Importer()
        self._idle_seconds = settings.get_idle_seconds()

    def get_project(self, path: str | None, language: str | None = None) -> Project:
        """The project at `path`. `language` stays selected until another one is given."""
        if language is not None and language not in LANGUAGES:
            raise InvalidRequestError(describe_unknown_value("language", language, LANGUAGES))
        root = self._resolve_path(path) if path else self._get_default_root()
        if root not in self._projects:
            self._projects[root] = self._create_project(root)
        project = self._projects[root]
        if language:
            project.select_language(language)
        if not project.is_loaded:
            for idle_project in self._list_idle_projects()[MAX_LOADED_PROJECTS - 1 :]:
                idle_project.release_resources()
        return project

    async def stop_idle_jvms_periodically(self) -> None:
        while True:
            await asyncio.sleep(self._idle_seconds / 4)
            for project in self._list_idle_projects():
                if time.monotonic() - project.last_use_time > self._idle_seconds:
                    project.release_resources()
            if not any(project.is_loaded for project in self._projects.values()):
                self._stop_unassigned_jvms()

    async def close(self) -> None:
        cancelled_tasks = [
            task for project in self._projects.values() for task in project.release_resources()
        ]
        self._stop_unassigned_jvms()
        with anyio.CancelScope(shield=True):
            await asyncio.gather(*cancelled_tasks, return_exceptions=True)
            await asyncio.sleep(0)  # The pipes close in the next iteration of the event loop.

    def _stop_unassigned_jvms(self) -> None:
        self._importer.close()
        prelaunch.discard_process()

    def _list_idle_projects(self) -> list[Project]:
        """The loaded projects that are not busy, most recently used first."""
        projects = (
            project for project in self._projects.values() if project.is_loaded and not project.is_busy
        )
        return sorted(projects, key=lambda project: -project.last_use_time)

    def _get_default_root(self) -> Path:
        for candidates in (self.roots, list(self._projects)):
            if len(candidates) == 1:
                return candidates[0]
        known_roots = _join_paths(list(dict.fromkeys([*self._projects, *self.roots])))
        raise InvalidRequestError(
            f"Missing argument `project`. Expected one of {known_roots}, or a subdirectory of one."
        )

    def _resolve_path(self, text: str) -> Path:
        if Path(text) in self._projects:
            return Path(text)
        if "\0" in text:
            raise InvalidRequestError("A path cannot contain a NUL character.")
        path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
        candidates = [root for root in self.roots if path == Path(root.name)] or [
            *(root / path for root in self.roots),
            *(root.parent / path for root in self.roots if path.parts[:1] == (root.name,)),
        ]
        real_paths = dict.fromkeys(Path(os.path.realpath(candidate)) for candidate in candidates)
        served_paths = [real_path for real_path in real_paths if self._find_served_root(real_path)]
        if not served_paths:
            raise RequestRejectedError(
                f"{text} is outside the served directories ({_join_paths(self.roots)}). "
                "To serve it, add it to the arguments of lessmore-mcp."
            )
        existing_paths = list(filter(os.path.lexists, served_paths))
        if len(existing_paths) > 1:
            raise InvalidRequestError(
                f"{text} could mean any of {_join_paths(existing_paths)}. Use an absolute path."
            )
        return (existing_paths or served_paths)[0]

    def _create_project(self, root: Path) -> Project:
        if not os.path.lexists(root):
            raise InvalidRequestError(
                f"{root} does not exist. The served directories are {_join_paths(self.roots)}."
            )
        if not (root.is_dir() or (root.is_file() and root.suffix in _GRAPH_SUFFIXES)):
            raise InvalidRequestError(
                f"{root} is neither a directory nor a graph such as cpg.bin. "
                "Open the directory that contains it."
            )
        return Project(
            ProjectLocation(root, self._find_served_root(root) or root, self._config_path), self._importer
        )

    def _find_served_root(self, path: Path) -> Path | None:
        """The outermost served directory that contains `path`."""
        return min((root for root in self.roots if path.is_relative_to(root)), default=None)


@asynccontextmanager
async def open_workspace(roots: Sequence[Path], config_path: Path | None = None) -> AsyncIterator[Workspace]:
    """Does not block: a single root is opened in the background.

    `config_path` replaces every project's own configuration file.
    """
    workspace = Workspace(roots, config_path)
    idle_task = asyncio.create_task(workspace.stop_idle_jvms_periodically())
    try:
        if len(workspace.roots) == 1 and workspace.roots[0].is_dir():
            workspace.get_project(None).start_refresh()
        yield workspace
    finally:
        idle_task.cancel()
        await workspace.close()


def _join_paths(paths: Sequence[Path]) -> str:
    return ", ".join(map(str, paths))
