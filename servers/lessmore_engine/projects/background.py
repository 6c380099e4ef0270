"""Background tasks and threads, which run concurrently with tool calls."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from anyio import to_thread

from lessmore_engine.errors import EngineError
from lessmore_engine.progress import AsyncProgressCallback, Progress
from lessmore_ir.home import get_home_directory

_PROGRESS_INTERVAL_SECONDS = 0.25


async def run_in_thread[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Runs a blocking `function`. Cancellation does not wait for it to return."""
    return await to_thread.run_sync(function, *arguments, abandon_on_cancel=True)


def start_task[Result](coroutine: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """Starts a task that outlives the current call. Its exception is raised only by `result()`."""

    async def translate_os_errors() -> Result:
        try:
            return await coroutine
        except OSError as error:
            raise EngineError(
                f"{error}. The cache is {get_home_directory()}; LESSMORE_HOME moves it. "
                "The next call retries."
            ) from error

    def finalize_task(task: asyncio.Task[Result]) -> None:
        coroutine.close()
        if not task.cancelled():
            task.exception()  # Otherwise asyncio logs it as never retrieved.

    task = asyncio.create_task(translate_os_errors())
    task.add_done_callback(finalize_task)
    return task


def is_running(task: asyncio.Task[Any] | None) -> bool:
    return task is not None and not task.done()


async def wait_with_progress(
    task: asyncio.Task[Any] | None,
    get_progress: Callable[[], Progress],
    on_progress: AsyncProgressCallback | None,
) -> None:
    """Waits until `task` succeeds, fails or is cancelled, and forwards each change of its progress."""
    reported_progress = None
    while task and not task.done():
        if on_progress and get_progress() != reported_progress:
            await on_progress(reported_progress := get_progress())
        await asyncio.wait([task], timeout=_PROGRESS_INTERVAL_SECONDS)
