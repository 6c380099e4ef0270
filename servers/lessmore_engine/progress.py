"""Progress of long-running jobs."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple


class Progress(NamedTuple):
    fraction: float
    stage: str

    def __str__(self) -> str:
        return f"{self.stage}, {self.fraction:.0%}"


type ProgressCallback = Callable[[Progress], None]
type AsyncProgressCallback = Callable[[Progress], Awaitable[None]]


def ignore_progress(progress: Progress) -> None:
    """The callback of a job that has no observer."""


def scale_progress(start: float, end: float, on_progress: ProgressCallback) -> ProgressCallback:
    """The callback for a step that advances the whole job from `start` to `end`."""
    return lambda step: on_progress(Progress(start + step.fraction * (end - start), step.stage))
