"""Runs the server as a child process, with MCP on its standard streams.

The SDK's stdio transport can start a server only after `mcp` is imported, which takes a second in each
process. Starting the process first overlaps the two imports.
"""

import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
lazy from mcp.client._transport import TransportStreams
lazy from mcp.shared.message import SessionMessage
lazy from mcp.types import jsonrpc_message_adapter

# -P: the working directory may be an analysed project, whose modules must never be imported.
SERVER_ARGUMENTS = ("-P", "-m", "lessmore_mcp")

# The variables that the server needs to run, locate its cache and download its toolchain.
_INHERITED_PREFIXES = (
    *("HOME", "PATH", "USER", "LOGNAME", "LANG", "LC_", "TMP", "TEMP", "XDG_"),
    *("APPDATA", "LOCALAPPDATA", "COMSPEC", "PROCESSOR_", "PROGRAM", "SYSTEM", "WINDIR"),
    *("LESSMORE_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA_BUNDLE"),
)
_SECRET_SUFFIXES = ("TOKEN", "KEY", "SECRET", "PASSWORD")
_EXIT_TIMEOUT_SECONDS = 2
_CLOSED_STREAM_ERRORS = (
    anyio.IncompleteRead,
    anyio.BrokenResourceError,
    anyio.ClosedResourceError,
    ConnectionError,
)


@asynccontextmanager
async def start_server(arguments: Sequence[str]) -> AsyncIterator[Process]:
    process = await anyio.open_process(
        [sys.executable, *SERVER_ARGUMENTS, *arguments],
        env={name: value for name, value in os.environ.items() if _is_inherited(name.upper())},
        stderr=None,
        start_new_session=True,  # SIGINT reaches only the client, which then shuts the server down.
    )
    try:
        yield process
    finally:
        # `aclose` closes the server's input, waits, and kills the process if the wait is cancelled.
        with anyio.move_on_after(_EXIT_TIMEOUT_SECONDS, shield=True):
            await process.aclose()


@asynccontextmanager
async def open_transport(process: Process) -> AsyncIterator[TransportStreams]:
    """Implements MCP's stdio framing: one JSON message per line."""
    assert process.stdin and process.stdout
    stdin, stdout = process.stdin, BufferedByteReceiveStream(process.stdout)
    inbound_sender, inbound_receiver = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outbound_sender, outbound_receiver = anyio.create_memory_object_stream[SessionMessage]()

    async def read_messages() -> None:
        with inbound_sender, suppress(*_CLOSED_STREAM_ERRORS):
            while True:
                line = await stdout.receive_until(b"\n", sys.maxsize)
                message = jsonrpc_message_adapter.validate_json(line, by_name=False)
                await inbound_sender.send(SessionMessage(message))

    async def write_messages() -> None:
        with suppress(*_CLOSED_STREAM_ERRORS):
            async for session_message in outbound_receiver:
                line = session_message.message.model_dump_json(by_alias=True, exclude_unset=True)
                await stdin.send(f"{line}\n".encode())

    with inbound_sender, inbound_receiver, outbound_sender, outbound_receiver:
        async with anyio.create_task_group() as task_group:
            task_group.start_soon(read_messages)
            task_group.start_soon(write_messages)
            yield inbound_receiver, outbound_sender
            task_group.cancel_scope.cancel()


def _is_inherited(variable_name: str) -> bool:
    return variable_name.startswith(_INHERITED_PREFIXES) and not variable_name.endswith(_SECRET_SUFFIXES)
