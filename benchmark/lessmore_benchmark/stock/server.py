"""`joern --server` on loopback."""

import json
import re
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import httpx2
import psutil
from anyio.abc import Process

from lessmore_benchmark.stock.installation import (
    StockError,
    build_java_command,
    build_stock_error,
    create_installation_directory,
    start_process,
)

# The options of Joern's own launcher.
_JVM_OPTIONS = ("-XX:+UseG1GC", "-XX:CompressedClassSpaceSize=128m", "-XX:+UseStringDeduplication")
_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;]*m")
_LAST_STRING = re.compile(r'^val res\d+: String = (?:"""(?P<raw>.*)"""|(?P<escaped>".*"))\s*\Z', re.M)


class StockServer:
    jvm: psutil.Process

    def __init__(self, graph: Path, exit_stack: AsyncExitStack) -> None:
        self._graph, self._exit_stack = graph, exit_stack
        self._last_successful_query: str | None = None

    async def start(self) -> None:
        """Stops the previous process, if any, and repeats its last successful query as a warm-up."""
        await self._exit_stack.aclose()
        self.jvm, self._http = await self._exit_stack.enter_async_context(_start_server_process(self._graph))
        if self._last_successful_query:
            await self.run_query(self._last_successful_query)

    async def run_query(self, cpgql: str, timeout: float = 300) -> Any:
        """Returns the value of a query whose last expression ends in `.toJson`.

        Joern cannot cancel a query. After a `TimeoutError` it is still busy, so call `start` again.
        """
        with anyio.fail_after(timeout):
            response = await self._http.post("/query-sync", json={"query": cpgql})
        output = _ANSI_ESCAPE.sub("", response.raise_for_status().json()["stdout"])
        if not (string := _LAST_STRING.search(output)):
            raise StockError(f"Stock Joern returned no JSON for {cpgql}\n{output[:2000]}")
        self._last_successful_query = cpgql
        return json.loads(string["raw"] or json.loads(string["escaped"]))


@asynccontextmanager
async def start_stock_server(graph: Path) -> AsyncIterator[StockServer]:
    """Yields a server that has loaded a copy of `graph`."""
    async with AsyncExitStack() as exit_stack:
        server = StockServer(graph, exit_stack)
        await server.start()
        yield server


@asynccontextmanager
async def _start_server_process(graph: Path) -> AsyncIterator[tuple[psutil.Process, httpx2.AsyncClient]]:
    """The server evaluates arbitrary Scala, so it requires a password."""
    port, password = find_free_port(), secrets.token_hex()
    arguments = [
        "io.joern.joerncli.console.ReplBridge",
        *("--server", "--server-host", "127.0.0.1", "--server-port", str(port)),
        *("--server-auth-username", "lessmore", "--server-auth-password", password),
        str(graph.resolve()),
    ]
    http = httpx2.AsyncClient(
        base_url=f"http://127.0.0.1:{port}", auth=("lessmore", password), timeout=None, trust_env=False
    )
    with create_installation_directory() as directory:
        # Other users can read a command line, so the password goes into a Java argument file.
        argument_file = directory / "arguments"
        argument_file.write_text("\n".join(json.dumps(item, ensure_ascii=False) for item in arguments))
        command = build_java_command(f"@{argument_file}", _JVM_OPTIONS)
        async with start_process(command, directory) as process, http:
            if not await wait_until_listening(process, port):
                raise build_stock_error("Stock Joern's server did not start", directory)
            yield psutil.Process(process.pid).children()[0], http


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


async def wait_until_listening(process: Process, port: int) -> bool:
    """Returns False if `process` exits first."""
    while process.returncode is None:
        with suppress(OSError):
            async with await anyio.connect_tcp("127.0.0.1", port):
                return True
        await anyio.sleep(0.05)
    return False
