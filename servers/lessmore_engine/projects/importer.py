"""Turns a snapshot into a graph in the cache. The frontend has its own JVM, so that queries can continue."""

import asyncio
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lessmore_engine.cache import directories, graphs
from lessmore_engine.cache.entries import CacheEntry, evict_entries
from lessmore_engine.errors import EngineError, InvalidRequestError
from lessmore_engine.frontends.registry import compute_translations_digest, translate_sources
from lessmore_engine.jvm import launcher
from lessmore_engine.jvm.process import JvmProcess
from lessmore_engine.jvm.worker import Worker
from lessmore_engine.progress import Progress, ProgressCallback, scale_progress
from lessmore_engine.projects.background import run_in_thread
from lessmore_engine.sources.snapshot import Snapshot, compute_file_digest
from lessmore_engine.toolchain.programs import prepare_importer_program
from lessmore_engine.toolchain.scala_build import compile_unit, get_importer_unit

_IDLE_WORKER_SECONDS = 120
_MAX_GRAPH_BYTES_FOR_REUSE = 6 * 2**20
"""After a larger graph, releasing the JVM's memory is worth more than its JIT-compiled code."""


class _ImportJob(NamedTuple):
    operation: str
    root: Path
    language: str | None
    prepare_input: Callable[[Path, Path], Path]
    """Takes the staging directory and the output directory, and returns the JVM's input path."""


class _IdleWorker(NamedTuple):
    command: Sequence[str]
    worker: Worker
    expiry_timer: asyncio.TimerHandle


class Importer:
    """Keeps the JVM of the last import for reuse, since one edit is often followed by another."""

    def __init__(self) -> None:
        self._idle_worker: _IdleWorker | None = None

    async def import_snapshot(self, snapshot: Snapshot, on_progress: ProgressCallback) -> graphs.StoredGraph:
        importer_inputs = [*get_importer_unit(snapshot.language).cache_inputs, compute_translations_digest()]
        entry = CacheEntry("graph", snapshot.digest, launcher.get_java_version(), *importer_inputs)
        job = _ImportJob("import", snapshot.root, snapshot.language, partial(_stage_snapshot, snapshot))
        await self._ensure_built(entry, job, on_progress)
        return await run_in_thread(graphs.StoredGraph, entry)

    async def add_overlays(
        self, graph: graphs.StoredGraph, root: Path, language: str | None, on_progress: ProgressCallback
    ) -> graphs.OverlaidGraph:
        entry = CacheEntry("overlaid", graph.entry.key)
        await self._ensure_built(
            entry, _ImportJob("overlay", root, language, lambda *_: graph.path), on_progress
        )
        return graphs.OverlaidGraph(entry)

    def close(self) -> None:
        if self._idle_worker:
            self._idle_worker.expiry_timer.cancel()
            self._idle_worker.worker.kill()
        self._idle_worker = None

    async def _ensure_built(self, entry: CacheEntry, job: _ImportJob, on_progress: ProgressCallback) -> None:
        if await run_in_thread(entry.is_valid):
            return
        unit = await run_in_thread(
            compile_unit, get_importer_unit(job.language), scale_progress(0, 0.15, on_progress)
        )
        program = await run_in_thread(
            prepare_importer_program, unit, job.language, scale_progress(0.15, 0.19, on_progress)
        )
        on_progress(Progress(0.19, "Waiting for another import of the same files"))
        async with entry.acquire_build_lock():
            if not await run_in_thread(entry.is_valid):
                with entry.create_output_directory() as output_directory:
                    await self._run_job(
                        job, program.command, output_directory, scale_progress(0.2, 1, on_progress)
                    )
        await run_in_thread(evict_entries)

    async def _run_job(
        self, job: _ImportJob, command: Sequence[str], output_directory: Path, on_progress: ProgressCallback
    ) -> None:
        on_progress(Progress(0, "Starting the import"))
        graph_path = output_directory / graphs.GRAPH_FILE_NAME
        worker = await self._acquire_worker(command)
        try:
            with directories.create_temporary_directory() as staging_directory:
                input_path = await run_in_thread(job.prepare_input, staging_directory, output_directory)
                worker.send_message(
                    {"do": job.operation, "source": str(input_path), "output": str(graph_path)}
                )
                result = await _receive_result(worker, job, scale_progress(0.01, 1, on_progress))
                graphs.write_result(output_directory, result)
        except BaseException:
            worker.kill()
            raise
        if job.language and graph_path.stat().st_size < _MAX_GRAPH_BYTES_FOR_REUSE:
            self.close()
            expiry_timer = asyncio.get_running_loop().call_later(_IDLE_WORKER_SECONDS, self.close)
            self._idle_worker = _IdleWorker(command, worker, expiry_timer)
        else:
            worker.kill()

    async def _acquire_worker(self, command: Sequence[str]) -> Worker:
        idle_worker = self._idle_worker
        if not (idle_worker and idle_worker.command == command and idle_worker.worker.is_alive):
            return await Worker.attach_to(JvmProcess(command, directories.get_process_directory()))
        idle_worker.expiry_timer.cancel()
        self._idle_worker = None
        return idle_worker.worker


async def _receive_result(
    worker: Worker, job: _ImportJob, on_progress: ProgressCallback
) -> Mapping[str, Any]:
    try:
        while "stage" in (message := await worker.receive_message()):
            on_progress(Progress(message["fraction"], f"Importing: {message['stage']}"))
    except EngineError as error:
        if job.language:
            raise EngineError(f"The import of {job.root} failed. {error}") from None
        raise InvalidRequestError(f"{job.root} could not be read as a Joern graph. {error}") from None
    return message


def _stage_snapshot(snapshot: Snapshot, staging_directory: Path, output_directory: Path) -> Path:
    """Writes the sources beside the graph, and to a directory in which the frontend finds nothing else."""
    graphs.write_sources(output_directory, snapshot.sources)
    if not snapshot.language:
        graph_copy = shutil.copyfile(snapshot.root, staging_directory / graphs.GRAPH_FILE_NAME)
        if compute_file_digest(graph_copy) != snapshot.digest:
            raise EngineError(f"{snapshot.root} is still being written. Try again when it is complete.")
        return graph_copy
    for relative_path, content in translate_sources(snapshot.language, snapshot.sources):
        file = directories.to_extended_length_path(staging_directory / relative_path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return staging_directory
