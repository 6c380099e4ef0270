"""The benchmark's measurements, and the functions that measure time and memory."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from statistics import median
from typing import Literal

import anyio
import psutil

_POLL_SECONDS = 0.1
_IDLE_TIMEOUT_SECONDS = 1
_IDLE_CPU_FRACTION = 0.15


@dataclass(frozen=True)
class Disagreement:
    query: str
    detail: str


@dataclass(frozen=True)
class Measurement:
    section: str
    name: str
    ours: list[float]
    baseline: list[float] = field(default_factory=list)
    """Stock Joern's, unless the name says otherwise."""
    unit: Literal["s", "MB"] = "s"
    target: float | None = None
    """The minimum ratio or, if there is no baseline, the maximum of `ours`."""
    disagreements: list[Disagreement] | None = None
    """None if there are no answers to compare."""

    @property
    def ratio(self) -> float | None:
        """The ratio of the medians. Above 1, Lessmore is better."""
        return median(self.baseline) / median(self.ours) if self.baseline else None

    @property
    def meets_target(self) -> bool | None:
        if self.target is None:
            return None
        return median(self.ours) <= self.target if self.ratio is None else self.ratio >= self.target


type MeasurementCallback = Callable[[Sequence[Measurement]], None]
"""Receives each section's measurements as soon as it ends."""


async def measure_seconds[T](awaitable: Awaitable[T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = await awaitable
    return time.perf_counter() - started, result


def measure_resident_megabytes(process: psutil.Process) -> float:
    """Includes the descendants of `process`."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += member.memory_info().rss
    return total / 1e6


@asynccontextmanager
async def sample_memory() -> AsyncIterator[list[float]]:
    """Yields a growing list of the total resident megabytes of this process's descendants."""
    samples: list[float] = []

    async def collect_samples() -> None:
        while True:
            samples.append(sum(map(measure_resident_megabytes, psutil.Process().children())))
            await anyio.sleep(5 * _POLL_SECONDS)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(collect_samples)
        yield samples
        tasks.cancel_scope.cancel()


async def wait_until_idle() -> None:
    """Waits for the servers to become idle, so that one's JIT threads do not slow the next one's query."""
    servers = psutil.Process().children(recursive=True)

    def get_cpu_seconds() -> float:
        return sum(sum(server.cpu_times()[:2]) for server in servers)

    with anyio.move_on_after(_IDLE_TIMEOUT_SECONDS), suppress(psutil.NoSuchProcess):
        while True:
            before = get_cpu_seconds()
            await anyio.sleep(_POLL_SECONDS)
            if get_cpu_seconds() - before < _IDLE_CPU_FRACTION * _POLL_SECONDS:
                return
