"""Joern's control flow and data dependence overlays.

They would take 40% of each import, and only raw CPGQL reads them, so the first raw query adds them.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from lessmore_engine.cache.graphs import OverlaidGraph
from lessmore_engine.errors import GraphNotReadyError
from lessmore_engine.progress import AsyncProgressCallback, Progress, ProgressCallback
from lessmore_engine.projects.background import start_task, wait_with_progress


class Overlays:
    def __init__(
        self, snapshot_digest: str, build: Callable[[ProgressCallback], Coroutine[Any, Any, OverlaidGraph]]
    ) -> None:
        self.snapshot_digest = snapshot_digest
        self.graph: OverlaidGraph | None = None
        self.build_task: asyncio.Task[OverlaidGraph] | None = None
        self._build = build
        self._progress = Progress(0, "Adding the overlays")

    async def wait_until_ready(
        self, timeout_seconds: float, on_progress: AsyncProgressCallback | None = None
    ) -> OverlaidGraph:
        """After a timeout, the build continues in the background."""
        if self.graph:
            return self.graph
        self.build_task = task = self.build_task or start_task(self._build(self._set_progress))
        try:
            async with asyncio.timeout(timeout_seconds):
                await wait_with_progress(task, lambda: self._progress, on_progress)
        except TimeoutError:
            raise self._build_not_ready_error() from None
        self.build_task = None  # After a failure, the next call retries.
        if task.cancelled():
            raise self._build_not_ready_error()
        self.graph = task.result()
        if on_progress:
            await on_progress(Progress(1, "The overlays are ready"))
        return self.graph

    def _set_progress(self, progress: Progress) -> None:
        self._progress = progress

    def _build_not_ready_error(self) -> GraphNotReadyError:
        return GraphNotReadyError(
            f"The overlays that raw CPGQL needs are still building ({self._progress}). Call again to wait."
        )
