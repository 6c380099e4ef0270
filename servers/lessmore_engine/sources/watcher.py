"""Detects, synchronously, whether any input of a snapshot may have changed.

Linux queues an inotify event before the write that caused it returns, so reading the queue on demand never
misses an edit, as a background thread could. Where inotify is unavailable, each file's status is compared.
"""

import os
import sys
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

if sys.platform == "linux":
    from inotify_simple import INotify, flags

    _EVENT_MASK = (
        flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
        | flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF
    )  # fmt: skip

# Network and virtual-machine mounts send no events for remote edits.
_LOCAL_FILE_SYSTEMS = {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
_MAX_TIMESTAMP_GRANULARITY_NS = 2 * 10**9

type _Fingerprint = tuple[int, ...] | None


class FileWatcher:
    def __init__(self, root: Path, is_relevant_name: Callable[[str], bool]) -> None:
        self._root, self._root_inode = root, _get_inode(root)
        self._is_relevant_name = is_relevant_name
        self._fingerprints: dict[str, _Fingerprint] = {}
        self._has_changed = False
        self._inotify_directories: set[str] = set()
        self._inotify = None
        with suppress(OSError):  # The user's limit of inotify instances is reached.
            if sys.platform == "linux" and _is_on_local_file_systems(root):
                self._inotify = INotify()
                weakref.finalize(self, self._inotify.close)

    def add_directory(self, path: str) -> None:
        """Must be called before `path` is listed."""
        if sys.platform == "linux" and self._inotify:
            with suppress(OSError):  # The user's limit of inotify watches is reached.
                self._inotify.add_watch(path, _EVENT_MASK)
                self._inotify_directories.add(path)
                return
        self._record_fingerprint(path)

    def add_file(self, path: str) -> None:
        """Must be called before `path` is read."""
        directory, _, name = path.rpartition(os.sep)
        if directory in self._inotify_directories and self._is_relevant_name(name):
            with suppress(OSError):
                if os.lstat(path).st_nlink == 1:  # An edit through another hard link notifies its directory.
                    return
        self._record_fingerprint(path)

    def has_changed(self) -> bool:
        self._has_changed = (
            self._has_changed
            or self._has_relevant_event()
            or _get_inode(self._root) != self._root_inode
            or any(_get_fingerprint(path) != expected for path, expected in self._fingerprints.items())
        )
        return self._has_changed

    def _has_relevant_event(self) -> bool:
        if sys.platform == "linux" and self._inotify:
            # An event without a name concerns a watched directory itself, or reports a queue overflow.
            return any(
                not event.name or event.mask & flags.ISDIR or self._is_relevant_name(event.name)
                for event in self._inotify.read(timeout=0)
            )
        return False

    def _record_fingerprint(self, path: str) -> None:
        fingerprint = self._fingerprints.setdefault(path, _get_fingerprint(path))
        if fingerprint and abs(time.time_ns() - fingerprint[0]) < _MAX_TIMESTAMP_GRANULARITY_NS:
            self._has_changed = True  # A second edit within the granularity would keep the fingerprint.


def _get_fingerprint(path: str) -> _Fingerprint:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _get_inode(root: Path) -> int | None:
    """Changes when an ancestor of `root` is replaced, for which inotify sends no event."""
    fingerprint = _get_fingerprint(str(root))
    return fingerprint[-1] if fingerprint else None


def _is_on_local_file_systems(root: Path) -> bool:
    """Whether the file system that contains `root`, and each one mounted beneath it, is local."""
    lines = Path("/proc/self/mounts").read_text(errors="surrogateescape").splitlines()
    types = {Path(point.replace("\\040", " ")): name for _, point, name, *_ in map(str.split, lines)}
    root_mount_point = next((directory for directory in (root, *root.parents) if directory in types), None)
    return root_mount_point is not None and all(
        file_system_type in _LOCAL_FILE_SYSTEMS
        for mount_point, file_system_type in types.items()
        if mount_point == root_mount_point or mount_point.is_relative_to(root)
    )
