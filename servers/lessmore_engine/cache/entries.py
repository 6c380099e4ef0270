"""Content-addressed cache entries: compiled code, class archives, data files and graphs.

An entry is a directory named after a hash of its inputs. It is built in a temporary directory and published
by renaming, so it is complete or absent. Its checksums detect later corruption.
"""

import asyncio
import hashlib
import json
import os
import uuid
import weakref
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from lessmore_engine import settings
from lessmore_engine.cache import directories

_FORMAT_VERSION = "1"
"""Part of every key. Increment it when the same inputs produce a different entry."""
_CHECKSUMS_FILE_NAME = "checksums.json"
_LOCK_POLL_SECONDS = 0.05


class CacheEntry:
    """An entry, present or not. This object holds a lease, so no process evicts the entry while it lives."""

    def __init__(self, kind: str, *inputs: str) -> None:
        self.key = hashlib.sha256(json.dumps([_FORMAT_VERSION, *inputs]).encode()).hexdigest()[:24]
        self.path = directories.get_private_directory("entries") / f"{kind}-{self.key}"
        self._build_lock = directories.create_lock(
            directories.get_private_directory("locks") / self.path.name
        )
        lease_file = directories.get_process_directory() / f"{self.path.name}.{uuid.uuid4().hex}.lease"
        with directories.get_metadata_lock():
            lease_file.touch()
            with suppress(FileNotFoundError):
                os.utime(self.path)
        weakref.finalize(self, lease_file.unlink, missing_ok=True)

    def is_valid(self) -> bool:
        try:
            expected_checksums = json.loads((self.path / _CHECKSUMS_FILE_NAME).read_bytes())
            return bool(expected_checksums == _compute_checksums(self.path))
        except FileNotFoundError, ValueError:
            return False

    def invalidate(self) -> None:
        (self.path / _CHECKSUMS_FILE_NAME).unlink(missing_ok=True)

    def ensure_built(self, build: Callable[[Path], None]) -> None:
        """If the entry is absent or corrupt, calls `build` with an empty output directory."""
        if not self.is_valid():
            with self._build_lock:
                if not self.is_valid():
                    with self.create_output_directory() as output_directory:
                        build(output_directory)
            evict_entries()

    @asynccontextmanager
    async def acquire_build_lock(self) -> AsyncIterator[None]:
        """Waits for any other process that is building this entry."""
        while not self._build_lock.is_locked:
            try:
                self._build_lock.acquire(blocking=False)
            except TimeoutError:
                await asyncio.sleep(_LOCK_POLL_SECONDS)
        try:
            yield
        finally:
            self._build_lock.release()

    @contextmanager
    def create_output_directory(self) -> Iterator[Path]:
        """An empty directory, which is published as the entry if the block raises no exception."""
        with directories.get_metadata_lock():
            directories.remove_stale_directories()  # A killed build may have filled the disk.
        with directories.create_temporary_directory() as temporary_directory:
            output_directory = temporary_directory / "entry"
            output_directory.mkdir()
            yield output_directory
            checksums = _compute_checksums(output_directory)
            (output_directory / _CHECKSUMS_FILE_NAME).write_text(json.dumps(checksums))
            with directories.get_metadata_lock():
                if self.path.exists():
                    self.path.rename(temporary_directory / "corrupt")
                output_directory.rename(self.path)


def evict_entries() -> None:
    """Evicts the least recently used entries beyond the size limit, except those that have a lease."""
    with directories.create_temporary_directory() as trash_directory, directories.get_metadata_lock():
        leased_names = {
            lease_file.name.partition(".")[0]
            for directory in directories.remove_stale_directories()
            for lease_file in directory.glob("*.lease")
        }
        entries = sorted(
            directories.get_private_directory("entries").iterdir(), key=lambda entry: entry.stat().st_mtime
        )
        sizes = {entry: sum(file.stat().st_size for file in _list_files(entry)) for entry in entries}
        excess_bytes = sum(sizes.values()) - settings.get_max_cache_bytes()
        for entry in entries:
            if excess_bytes > 0 and entry.name not in leased_names:
                with suppress(PermissionError):  # On Windows, while an exiting JVM has a file open.
                    entry.rename(trash_directory / entry.name)
                    excess_bytes -= sizes[entry]
        for lock_file in directories.get_private_directory("locks").glob("*-*"):
            if lock_file.name not in leased_names:
                lock_file.unlink(missing_ok=True)


def _list_files(directory: Path) -> list[Path]:
    return [parent / name for parent, _, names in directory.walk() for name in names]


def _compute_checksums(directory: Path) -> dict[str, int]:
    files = (file for file in _list_files(directory) if file.name != _CHECKSUMS_FILE_NAME)
    return {file.relative_to(directory).as_posix(): _compute_checksum(file) for file in files}


def _compute_checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as content:
        while chunk := content.read(4 * 2**20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
