"""A running JVM that exchanges JSON Lines messages over its standard streams."""

import asyncio
import json
import shutil
import subprocess
from collections.abc import Mapping
from typing import Any, Self

from lessmore_engine.errors import EngineError
from lessmore_engine.jvm.process import JvmProcess
from lessmore_ir.home import get_home_directory

_MAX_LINE_BYTES = 2**30
_MIN_FREE_DISK_BYTES = 2 * 2**20
_OUT_OF_MEMORY_EXIT_CODE = 3
"""Set by -XX:+ExitOnOutOfMemoryError."""


class Worker:
    def __init__(self, process: JvmProcess) -> None:
        self._process = process
        self._reader = asyncio.StreamReader(_MAX_LINE_BYTES)
        self._read_transport: asyncio.ReadTransport | None = None
        self._write_transport: asyncio.WriteTransport | None = None

    @classmethod
    async def attach_to(cls, process: JvmProcess) -> Self:
        worker, loop = cls(process), asyncio.get_running_loop()
        protocol = asyncio.StreamReaderProtocol(worker._reader)
        try:
            worker._read_transport, _ = await loop.connect_read_pipe(lambda: protocol, process.popen.stdout)
            worker._write_transport, _ = await loop.connect_write_pipe(asyncio.Protocol, process.popen.stdin)
        except BaseException:
            worker.kill()
            raise
        return worker

    @property
    def is_alive(self) -> bool:
        return self._process.popen.poll() is None

    def send_message(self, message: Mapping[str, Any]) -> None:
        assert self._write_transport
        self._write_transport.write(json.dumps(message).encode() + b"\n")

    async def receive_message(self) -> dict[str, Any]:
        line = await self._reader.readline()
        if not line.endswith(b"\n"):
            raise self._build_exit_error()
        return dict(json.loads(line))

    def kill(self) -> None:
        if self._read_transport:
            self._read_transport.close()
        if self._write_transport and not self._write_transport.is_closing():
            self._write_transport.abort()
        self._process.kill()

    def _build_exit_error(self) -> EngineError:
        try:
            exit_code = self._process.popen.wait(1)
        except subprocess.TimeoutExpired:
            exit_code = None
        stderr = self._process.read_stderr()
        if exit_code == _OUT_OF_MEMORY_EXIT_CODE:
            return EngineError(
                "Joern ran out of memory. Narrow the query, open a smaller directory, or raise "
                "LESSMORE_HEAP_MB. The next call starts a new JVM."
            )
        if (home := get_home_directory()).exists() and shutil.disk_usage(home).free < _MIN_FREE_DISK_BYTES:
            return EngineError(f"The disk of {home} is full. Free some space, or set LESSMORE_HOME.")
        cause = (
            f"was killed by signal {-exit_code}"
            if exit_code and exit_code < 0
            else f"exited with code {exit_code}"
        )
        return EngineError(f"Joern's JVM {cause}. The next call starts a new one. {stderr}".strip())
