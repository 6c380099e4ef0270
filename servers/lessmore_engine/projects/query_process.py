"""The JVM that holds a project's graph. It runs one query at a time, and is killed to cancel one."""

import asyncio
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lessmore_engine.cache import directories
from lessmore_engine.errors import (
    EngineError,
    GraphNotReadyError,
    InvalidRequestError,
    QueryTimeoutError,
    RequestRejectedError,
)
from lessmore_engine.jvm import prelaunch
from lessmore_engine.jvm.process import JvmProcess
from lessmore_engine.jvm.worker import Worker
from lessmore_engine.projects.background import start_task
from lessmore_engine.toolchain.programs import Program

_ERRORS_BY_KIND = {
    error.kind: error for error in (EngineError, InvalidRequestError, RequestRejectedError, QueryTimeoutError)
}
_COMPILER_START_REQUEST = {"do": "evaluate", "cpgql": "cpg.metaData.size"}
_MAX_COMPILER_WAIT_FRACTION = 0.75
"""Of a raw query's timeout."""


class QueryProcess:
    def __init__(self) -> None:
        self._request_lock = asyncio.Lock()
        self._program: Program | None = None
        self._worker: Worker | None = None
        self._loaded_graph: Path | None = None
        self._compiler_start_task: asyncio.Task[Any] | None = None
        self._warm_up_cancellation_task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._request_lock.locked()

    @property
    def is_running(self) -> bool:
        return self._worker is not None and self._worker.is_alive

    async def load_graph(self, program: Program, graph_path: Path) -> None:
        async with self._request_lock:
            self._program = program
            await self._ensure_loaded(graph_path)

    async def send_request(
        self, graph_path: Path, request: Mapping[str, Any], timeout_seconds: float | None = None
    ) -> Any:
        """`timeout_seconds` excludes the time spent queued behind other requests."""
        async with self._request_lock:
            await self._ensure_loaded(graph_path)
            try:
                async with asyncio.timeout(timeout_seconds):
                    return await self._exchange_messages(request)
            except TimeoutError:
                raise QueryTimeoutError(
                    f"The query was stopped after {timeout_seconds:.0f} s. "
                    "Narrow it: give a flow fewer sources, or simplify a regular expression."
                ) from None

    async def send_raw_request(
        self, graph_path: Path, request: Mapping[str, Any], timeout_seconds: float
    ) -> Any:
        """Starts the Scala compiler first. A slow start is reported as not ready, and not as a timeout."""
        start_time = time.monotonic()
        task = self._compiler_start_task or start_task(self.send_request(graph_path, _COMPILER_START_REQUEST))
        self._compiler_start_task = task
        if not task.done():
            await asyncio.wait([task], timeout=timeout_seconds * _MAX_COMPILER_WAIT_FRACTION)
        if not task.done():
            raise GraphNotReadyError("The CPGQL compiler is still starting. Call again.")
        if error := task.exception():
            self._compiler_start_task = None
            raise error
        return await self.send_request(graph_path, request, timeout_seconds - (time.monotonic() - start_time))

    def cancel_warm_up(self) -> None:
        """The warm-up on a graph that is about to be replaced would only slow the import."""
        if self._loaded_graph and not self.is_busy:
            self._warm_up_cancellation_task = start_task(self._send_warm_up_cancellation())

    def stop(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = self._loaded_graph = self._compiler_start_task = None

    async def _send_warm_up_cancellation(self) -> None:
        async with self._request_lock:
            if self.is_running:
                await self._exchange_messages({"do": "rest"})

    async def _ensure_loaded(self, graph_path: Path) -> None:
        if not self.is_running:
            self.stop()
            assert self._program
            command = self._program.command
            process = prelaunch.adopt_process(command) or JvmProcess(
                command, directories.get_process_directory()
            )
            self._worker = await Worker.attach_to(process)
        if self._loaded_graph != graph_path:
            self._loaded_graph = None
            await self._exchange_messages({"do": "load", "graph": str(graph_path)})
            self._loaded_graph = graph_path

    async def _exchange_messages(self, request: Mapping[str, Any]) -> Any:
        assert self._worker
        self._worker.send_message(request)
        try:
            response = await self._worker.receive_message()
        except BaseException:
            self.stop()  # A traversal cannot be interrupted.
            raise
        if "error" in response:
            raise _ERRORS_BY_KIND[response["kind"]](response["error"])
        return response["value"]
