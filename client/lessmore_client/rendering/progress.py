"""A transient progress bar on standard error, shown only in a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from lessmore_client.connection.session import ProgressCallback
from lessmore_client.rendering.console import create_console
from lessmore_client.rendering.escaping import escape_control_characters


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    console = create_console(stderr=True)
    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1, visible=False)
        yield lambda fraction, stage: bar.update(
            task, completed=fraction, description=escape_control_characters(stage), visible=True
        )
