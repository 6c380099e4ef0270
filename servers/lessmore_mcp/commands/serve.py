"""`lessmore-mcp`: runs the server on stdio or HTTP."""

import argparse
import gc
from collections.abc import Sequence
from pathlib import Path

from lessmore_engine import settings
from lessmore_engine.jvm import prelaunch
from lessmore_mcp.transports import DEFAULT_HOST, DEFAULT_PORT

# These load the MCP SDK, which takes long enough to overlap with the start of the JVM.
lazy from lessmore_mcp.server import build_server
lazy from lessmore_mcp.trace import TraceRecorder
lazy from lessmore_mcp.transports.http import serve_http
lazy from lessmore_mcp.transports.stdio import serve_stdio


def run_server(roots: Sequence[Path], arguments: argparse.Namespace) -> None:
    settings.get_idle_seconds()  # Validated here, because uvicorn would report the error as a traceback.
    prelaunch.start_process(roots)

    config_path = arguments.config and arguments.config.expanduser().absolute()
    gc.disable()  # Imports allocate only permanent objects, so collections would just delay the handshake.
    server = build_server(
        roots, raw_tools=not arguments.no_raw, timeout_seconds=arguments.timeout, config_path=config_path
    )
    gc.freeze()
    gc.enable()

    if arguments.trace:
        server.middleware.append(TraceRecorder(arguments.trace.expanduser()))
    if arguments.http:
        port = DEFAULT_PORT if arguments.port is None else arguments.port
        serve_http(
            server, arguments.host or DEFAULT_HOST, port, arguments.allow_host or [], arguments.no_auth
        )
    else:
        serve_stdio(server)
