"""Reads a project's files, which can be symbolic links, pipes or arbitrarily large."""

import os
import stat
from pathlib import Path

from lessmore_engine.errors import RequestRejectedError

_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def read_regular_file(path: str | Path, max_bytes: int) -> bytes | None:
    """The content of `path`, or None if it is absent or not a regular file."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > max_bytes:
            raise RequestRejectedError(f"{path} is larger than the limit of {max_bytes >> 20} MB.")
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _OPEN_FLAGS)) as file:
            return file.read()
    except FileNotFoundError, NotADirectoryError:
        return None
