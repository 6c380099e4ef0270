"""An open directory or graph file. It provides the graph of its current content, never a stale one."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lessmore_engine.cache.graphs import OverlaidGraph, StoredGraph
from lessmore_engine.errors import EngineError, GraphNotReadyError, InvalidRequestError
from lessmore_engine.jvm import prelaunch
from lessmore_engine.progress import AsyncProgressCallback, Progress, ProgressCallback, scale_progress
from lessmore_engine.projects.background import is_running, run_in_thread, start_task, wait_with_progress
from lessmore_engine.projects.graph import Graph
from lessmore_engine.projects.importer import Importer
from lessmore_engine.projects.overlays import Overlays
from lessmore_engine.projects.query_process import QueryProcess
from lessmore_engine.sources.config import ResolvedConfig, read_config
from lessmore_engine.sources.location import ProjectLocation
from lessmore_engine.sources.snapshot import Snapshot, take_snapshot
from lessmore_engine.sources.watcher import FileWatcher
from lessmore_engine.toolchain.artifacts import remove_corrupt_artifacts
from lessmore_engine.toolchain.programs import prepare_query_program
from lessmore_engine.toolchain.scala_build import compile_unit, get_query_unit
from lessmore_ir.diagnostics import Diagnostic, UnparsedFiles
from lessmore_ir.languages import resolve_joern_language


class Project:
    def __init__(self, location: ProjectLocation, importer: Importer) -> None:
        self.root = location.root
        self.progress = Progress(0, "Not opened yet")
        self.last_use_time = time.monotonic()
        self._location = location
        self._importer = importer
        self._selected_language: str | None = None
        self._last_valid_language: str | None = None
        self._query_process = QueryProcess()
        self._watcher: FileWatcher | None = None
        self._snapshot_diagnostics: Sequence[Diagnostic] = ()
        self._language_file_counts: Mapping[str, int] = {}
        self._snapshot_digest: str | None = None
        self._snapshot_task: asyncio.Task[None] | None = None
        self._build_task: asyncio.Task[Graph] | None = None
        self._overlays: Overlays | None = None
        self._current_graph: Graph | None = None

    async def get_graph(
        self, timeout_seconds: float, on_progress: AsyncProgressCallback | None = None
    ) -> Graph:
        """The graph of the current files. After a timeout, the build continues in the background."""
        self.last_use_time = time.monotonic()
        if self._current_graph and not self._query_process.is_running:
            self._invalidate_graph()  # The JVM's cache entries may have been corrupted or deleted.
        if self._current_graph and not self._is_stale():
            return self._current_graph
        try:
            async with asyncio.timeout(timeout_seconds):
                return await self._wait_for_fresh_graph(on_progress)
        except TimeoutError:
            raise GraphNotReadyError(
                f"The graph of {self.root} is still building ({self.progress}). Call again to wait for it."
            ) from None

    def read_config(self) -> ResolvedConfig:
        return read_config(self._location)

    def select_language(self, language: str) -> None:
        if language != self._selected_language:
            self._selected_language, self._watcher = language, None

    def start_refresh(self) -> None:
        """Starts to update the graph, unless it is fresh or a snapshot is being taken."""
        if not is_running(self._snapshot_task) and self._is_stale():
            self._current_graph = self._watcher = None
            self.progress = Progress(0, "Reading the files")
            self._snapshot_task = start_task(self._update_snapshot())

    @property
    def is_loaded(self) -> bool:
        return self._snapshot_task is not None or self._query_process.is_running

    @property
    def is_busy(self) -> bool:
        return any(map(is_running, self._tasks)) or self._query_process.is_busy

    def release_resources(self) -> list[asyncio.Task[Any]]:
        """Stops the query JVM, closes the file watcher and releases the cache leases.

        `get_graph` reacquires them. Returns the cancelled tasks.
        """
        cancelled_tasks = [task for task in self._tasks if task.cancel()]
        self._query_process.stop()
        self._invalidate_graph()
        self._snapshot_task = self._build_task = self._overlays = None
        return cancelled_tasks

    @property
    def _tasks(self) -> list[asyncio.Task[Any]]:
        overlay_task = self._overlays.build_task if self._overlays else None
        return [task for task in (self._snapshot_task, self._build_task, overlay_task) if task]

    def _invalidate_graph(self) -> None:
        """Makes the next call take a new snapshot and look up its graph in the cache."""
        self._current_graph = self._watcher = self._snapshot_digest = None

    def _is_stale(self) -> bool:
        return self._watcher is None or self._watcher.has_changed()

    async def _wait_for_fresh_graph(self, on_progress: AsyncProgressCallback | None) -> Graph:
        wait_for_task = partial(
            wait_with_progress, get_progress=lambda: self.progress, on_progress=on_progress
        )
        while True:
            await wait_for_task(self._snapshot_task)  # It started before this call, so it may be stale.
            self.start_refresh()
            snapshot_task = self._snapshot_task
            await wait_for_task(snapshot_task)
            if snapshot_task and not snapshot_task.cancelled():
                snapshot_task.result()
            build_task = self._build_task
            was_running = is_running(build_task)
            await wait_for_task(build_task)
            if build_task is None or build_task.cancelled():
                continue
            if build_task.exception() and build_task is self._build_task:
                self._invalidate_graph()  # A failure is reported once, and the next call retries.
            graph = build_task.result()
            if not was_running:  # Otherwise check again: the files may have changed during the import.
                diagnostics = [*self._snapshot_diagnostics, *graph.diagnostics]
                file_counts = self._language_file_counts or {graph.language: len(graph.files)}
                graph = replace(graph, diagnostics=diagnostics, language_file_counts=file_counts)
                if not is_running(self._snapshot_task):
                    self._current_graph, self.progress = graph, Progress(1, "Ready")
                return graph

    async def _update_snapshot(self) -> None:
        while True:
            language = self._selected_language
            try:
                snapshot, watcher = await run_in_thread(take_snapshot, self._location, language)
            except InvalidRequestError:
                if language != self._last_valid_language:  # An invalid selection must not persist.
                    self._selected_language = self._last_valid_language
                raise
            if language == self._selected_language:
                break
        self._watcher, self._last_valid_language = watcher, language
        self._snapshot_diagnostics, self._language_file_counts = (
            snapshot.diagnostics,
            snapshot.language_file_counts,
        )
        if self._overlays and self._overlays.build_task and self._overlays.snapshot_digest != snapshot.digest:
            self._overlays.build_task.cancel()
            self._overlays = None
        if snapshot.digest != self._snapshot_digest:
            if self._build_task:
                self._build_task.cancel()
            self._snapshot_digest, self._build_task = snapshot.digest, start_task(self._build_graph(snapshot))

    async def _build_graph(self, snapshot: Snapshot) -> Graph:
        try:
            return await self._create_graph(snapshot, await self._import_and_load(snapshot))
        except EngineError:
            await run_in_thread(remove_corrupt_artifacts)
            raise

    async def _import_and_load(self, snapshot: Snapshot) -> StoredGraph:
        on_progress = self._set_progress
        self._query_process.cancel_warm_up()
        query_unit = await run_in_thread(compile_unit, get_query_unit(), scale_progress(0, 0.1, on_progress))
        stored = await self._importer.import_snapshot(snapshot, scale_progress(0.1, 0.95, on_progress))
        on_progress(Progress(0.95, "Loading the graph"))
        program = await run_in_thread(
            prepare_query_program, query_unit, stored.path, scale_progress(0.96, 1, on_progress)
        )
        try:
            await self._query_process.load_graph(program, stored.path)
        except EngineError:
            if self._query_process.is_running:  # The JVM works, so the graph is at fault.
                stored.entry.invalidate()
            raise
        if self.root == self._location.served_root:
            prelaunch.record_command(self.root, program.command, [str(stored.path)])
        return stored

    async def _create_graph(self, snapshot: Snapshot, stored: StoredGraph) -> Graph:
        language, files = snapshot.language, stored.files
        if not language:
            description = await self._query_process.send_request(stored.path, {"do": "describe"})
            language, files = resolve_joern_language(description["language"]), description["files"]
        overlays = self._overlays  # Their build survives the loss of the query JVM.
        if not (overlays and overlays.snapshot_digest == snapshot.digest and is_running(overlays.build_task)):
            build_overlays = partial(self._build_overlays, stored, snapshot.language)
            self._overlays = overlays = Overlays(snapshot.digest, build_overlays)
        diagnostics = [UnparsedFiles(stored.unparsed_files)] if stored.unparsed_files else []
        return Graph(language, files, stored, overlays, self._query_process, diagnostics)

    async def _build_overlays(
        self, stored: StoredGraph, language: str | None, on_progress: ProgressCallback
    ) -> OverlaidGraph:
        self._query_process.cancel_warm_up()
        return await self._importer.add_overlays(stored, self.root, language, on_progress)

    def _set_progress(self, progress: Progress) -> None:
        self.progress = progress
