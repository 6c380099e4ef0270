"""Progress notifications for one request."""

from collections.abc import Awaitable, Callable

from lessmore_engine.progress import Progress

_MIN_INCREMENT = 0.001
"""As a fraction of the remaining range."""


class ProgressReporter:
    """Sends strictly increasing values up to 1, as MCP requires.

    One call may wait for several jobs, each of which counts from 0: an import that an edit restarts, or an
    import and then the overlays. Each further job is scaled to the remaining range.
    """

    def __init__(self, send: Callable[[float, float, str], Awaitable[None]]) -> None:
        self._send = send
        self._previous: Progress | None = None
        self._job_start = 0.0
        self._sent_value = 0.0

    async def __call__(self, progress: Progress) -> None:
        previous, self._previous = self._previous, progress
        if progress == previous:
            return
        if previous and progress.fraction < previous.fraction:
            self._job_start = self._sent_value
        value = self._job_start + (1 - self._job_start) * progress.fraction
        if previous:
            value = min(max(value, self._sent_value + (1 - self._sent_value) * _MIN_INCREMENT), 1)
            if value <= self._sent_value:
                return
        self._sent_value = value
        await self._send(value, 1, progress.stage)
