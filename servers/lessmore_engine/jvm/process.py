"""A JVM with pipes to its standard streams. It needs no event loop, so it can be prelaunched."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from lessmore_engine.jvm import launcher

if sys.platform == "win32":
    from asyncio.windows_utils import Popen  # On Windows, only its pipes can be awaited.
else:
    from subprocess import Popen

_MAX_STDERR_BYTES = 1500


class JvmProcess:
    def __init__(
        self, command: Sequence[str], working_directory: Path, arguments: Sequence[str] = ()
    ) -> None:
        self.command = list(command)
        self._stderr_file = tempfile.TemporaryFile(dir=working_directory)  # noqa: SIM115 (closed by kill)
        self.popen = Popen(
            [*command, *arguments],
            bufsize=0,
            cwd=working_directory,
            env=launcher.build_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr_file,
        )

    def read_stderr(self) -> str:
        """The beginning of standard error, where a stack trace names its exception."""
        self._stderr_file.seek(0)
        lines = self._stderr_file.read(_MAX_STDERR_BYTES).decode(errors="replace").splitlines()
        return "\n".join(line for line in lines if not line.startswith("SLF4J"))

    def kill(self) -> None:
        self.popen.kill()
        self._stderr_file.close()
        threading.Thread(target=self.popen.wait).start()  # Freeing a large heap is slow.
