"""A server session for the single project of a command."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from lessmore_client.errors import UserError
lazy from lessmore_client.connection.session import Connection, ToolResult, connect
lazy from lessmore_client.rendering.progress import show_progress_bar

LONG_TIMEOUT_OPTIONS = ("--timeout", "3600")
"""The server's default timeout suits hosts. A large project needs longer, and a command is interruptible."""


@asynccontextmanager
async def connect_to_project(path: Path, *server_options: str) -> AsyncIterator[Connection]:
    """Starts a server for the directory `path`, or for the directory that contains the graph file `path`."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    async with connect([path if path.is_dir() else path.resolve().parent], *server_options) as connection:
        yield connection


@asynccontextmanager
async def open_project_session(
    path: Path, language: str | None = None, *server_options: str
) -> AsyncIterator[tuple[Connection, ToolResult]]:
    """Starts a server and waits for the project's graph, showing a progress bar."""
    async with connect_to_project(path, *server_options) as connection:
        with show_progress_bar() as on_progress:
            project = await connection.open_project(path.resolve(), language, on_progress)
        yield connection, project
