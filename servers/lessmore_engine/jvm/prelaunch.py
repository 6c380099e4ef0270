"""Starts the JVM that last served a directory, so that it loads its graph while Python imports modules.

The start is speculative. The JVM is adopted only if its command equals the one that would be run, and it is
then told to load the current graph.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lessmore_engine.cache import directories
from lessmore_engine.errors import EngineError
from lessmore_engine.jvm.process import JvmProcess

_prelaunched: list[JvmProcess] = []


def start_process(roots: Sequence[Path]) -> None:
    """Must be called before the slow imports. Errors are left for the regular start to report."""
    if len(roots) == 1:
        with suppress(OSError, ValueError, EngineError):
            record_file = _get_record_file(roots[0])
            root, command, arguments = json.loads(record_file.read_bytes())
            if root == os.path.realpath(roots[0]):
                _prelaunched.append(JvmProcess(command, record_file.parent, arguments))


def record_command(root: Path, command: Sequence[str], arguments: Sequence[str]) -> None:
    with suppress(OSError):
        _get_record_file(root).write_text(json.dumps([str(root), command, arguments]))


def adopt_process(command: Sequence[str]) -> JvmProcess | None:
    if _prelaunched and _prelaunched[0].command == command and _prelaunched[0].popen.poll() is None:
        return _prelaunched.pop()
    discard_process()
    return None


def discard_process() -> None:
    if _prelaunched:
        process = _prelaunched.pop()
        process.kill()
        process.popen.communicate()


def _get_record_file(root: Path) -> Path:
    """One of 256 files, so that they need no eviction."""
    bucket = hashlib.sha256(os.fsencode(__file__ + os.path.realpath(root))).hexdigest()[:2]
    return directories.get_private_directory("starts") / bucket
