"""The cache's directories. They are private to the user, and shared by processes that can die at any time.

Each process keeps its unfinished work in a directory on which it holds a lock until it exits. A directory
whose lock is free is therefore stale, and can be removed.
"""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

lazy from filelock import BaseFileLock, FileLock

from lessmore_engine.errors import RequestRejectedError
from lessmore_ir.home import get_home_directory

_LIVENESS_LOCK_NAME = "alive"
_process_directories: dict[Path, Path] = {}


def get_private_directory(name: str) -> Path:
    """The cache's subdirectory `name`, created if necessary and accessible only to this user."""
    directory = get_home_directory() / name
    directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    directory.mkdir(mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        status = directory.stat()
        if status.st_uid != os.geteuid():
            raise RequestRejectedError(
                f"{directory} belongs to another user. Set LESSMORE_HOME to a directory that you own."
            )
        if status.st_mode & 0o077:
            directory.chmod(0o700)
    return directory


def get_process_directory() -> Path:
    """This process's directory. It is recreated if the cache has been deleted."""
    parent = get_private_directory("running")
    with get_metadata_lock():
        directory = _process_directories.get(parent)
        if not directory or not (directory / _LIVENESS_LOCK_NAME).exists():
            directory = _process_directories[parent] = Path(tempfile.mkdtemp(prefix="", dir=parent))
            liveness_lock = create_lock(directory / _LIVENESS_LOCK_NAME)
            liveness_lock.acquire()
            atexit.register(liveness_lock.release)
        return directory


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """A directory on the cache's file system, so that its content can be published by renaming."""
    directory = Path(tempfile.mkdtemp(prefix="", dir=get_process_directory()))
    try:
        yield directory
    finally:
        _remove_directory(directory)


def remove_stale_directories() -> list[Path]:
    """Removes the directories of dead processes and returns the others. Requires the metadata lock."""
    live_directories = []
    for directory in get_private_directory("running").glob("*/"):
        try:
            with create_lock(directory / _LIVENESS_LOCK_NAME).acquire(blocking=False):
                pass
        except TimeoutError:
            live_directories.append(directory)
        else:
            _remove_directory(directory)
    return live_directories


def get_metadata_lock() -> BaseFileLock:
    """The lock for creating or inspecting leases and process directories, and for publishing entries."""
    return create_lock(get_private_directory("locks") / "bookkeeping")


def create_lock(file: Path) -> BaseFileLock:
    return FileLock(file, thread_local=False)


def to_extended_length_path[P: PurePath](path: P) -> P:
    """The form of the absolute `path` to which Windows' limit of 260 characters does not apply.

    Only Python needs it: Java adds the prefix itself.
    """
    text = str(path)
    if not path.drive or text.startswith("\\\\?\\"):
        return path
    return path.with_segments(f"\\\\?\\UNC{text[1:]}" if text.startswith("\\\\") else f"\\\\?\\{text}")


def _remove_directory(directory: Path) -> None:
    shutil.rmtree(to_extended_length_path(directory), ignore_errors=True)
