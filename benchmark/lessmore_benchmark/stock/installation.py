"""Runs Joern's own programs, with the same Java runtime and heap size as Lessmore."""

import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import anyio
import psutil
from anyio.abc import Process

from lessmore_client.errors import UserError
from lessmore_engine.errors import EngineError
from lessmore_engine.jvm import launcher, parent_watchdog
from lessmore_engine.toolchain import artifacts

_LOG_FILE_NAME = "output.log"


class StockError(UserError):
    """Stock Joern failed or timed out."""


@contextmanager
def translate_engine_errors() -> Iterator[None]:
    """Converts `EngineError` to `UserError`, which a command prints without a traceback."""
    try:
        yield
    except EngineError as error:
        raise UserError(str(error)) from None


def fetch_stock_jars() -> list[Path]:
    """Returns stock Joern's jars, and downloads them on first use."""
    with translate_engine_errors():
        return artifacts.fetch_artifacts(artifacts.read_pinned_artifacts("stock"))


def build_java_command(main_class: str, options: Sequence[str] = ()) -> list[str]:
    return launcher.build_command(fetch_stock_jars(), main_class, options)


@contextmanager
def create_installation_directory() -> Iterator[Path]:
    """Yields a temporary directory that Joern treats as its installation root and workspace."""
    with tempfile.TemporaryDirectory(prefix="stock-joern-") as directory:
        (Path(directory) / ".installation_root").touch()
        yield Path(directory)


@asynccontextmanager
async def start_process(arguments: Sequence[str], directory: Path) -> AsyncIterator[Process]:
    """Kills the process and its descendants on exit, or when this process dies."""
    supervised_command = [sys.executable, "-I", "-S", parent_watchdog.__file__, *arguments]
    with (directory / _LOG_FILE_NAME).open("wb") as log:
        process = await anyio.open_process(
            supervised_command, cwd=directory, env=launcher.build_environment(), stdout=log, stderr=log
        )
    try:
        yield process
    finally:
        if process.returncode is None:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
        with anyio.CancelScope(shield=True):
            await process.aclose()


def build_stock_error(summary: str, directory: Path) -> StockError:
    return StockError(f"{summary}: {(directory / _LOG_FILE_NAME).read_text(errors='replace')[-2000:]}")
