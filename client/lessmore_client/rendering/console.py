"""The console that commands print to."""

import io
from collections.abc import Iterable

from rich.console import Console

from lessmore_client.rendering.text import render_plain

_UNLIMITED_WIDTH = 1_000_000


def create_console(*, stderr: bool = False) -> Console:
    """Returns a console that wraps lines only in a terminal. In a pipe or a file, each row is one line."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if isinstance(console.file, io.TextIOWrapper):
        console.file.reconfigure(errors="backslashreplace")  # Source text may be outside the encoding.
    if not console.is_terminal:
        console.width = _UNLIMITED_WIDTH
    return console


def print_notes(console: Console, notes: Iterable[str]) -> None:
    for note in notes:
        console.print(render_plain(f"Note: {note}", "yellow"))
