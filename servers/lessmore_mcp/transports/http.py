"""The streamable HTTP transport."""

import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from ipaddress import ip_address
from typing import Any

import psutil
import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from lessmore_engine.errors import InvalidRequestError
from lessmore_ir.http_token import format_url_host, get_environment_token, get_token_path
from lessmore_mcp.transports.authentication import create_token_file, require_token, validate_authentication

_SHUTDOWN_TIMEOUT_SECONDS = 2


def serve_http(
    server: Server[Any], host: str, port: int, allowed_hosts: Sequence[str], no_auth: bool
) -> None:
    family, address = _resolve_address(host, port)
    is_loopback = ip_address(address).is_loopback
    token = get_environment_token()
    validate_authentication(token, no_auth, is_remote=not is_loopback or bool(allowed_hosts))
    host_names = ["localhost", "127.0.0.1", "::1", host, *allowed_hosts]
    if not is_loopback:
        host_names += _list_local_host_names()
    app: ASGIApp = server.streamable_http_app(transport_security=_build_security_settings(host_names))
    # uvicorn raises the signal again after its shutdown, and the default action would leave the token file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((address, port), family=family))
        # A response is written in several parts, which Nagle's algorithm would delay by 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        if no_auth:
            notice = "Authentication is off: every user of this machine can read the served source."
        elif token:
            notice = "Clients must send the bearer token in LESSMORE_TOKEN."
        else:
            token_path = get_token_path(address, port)
            token = stack.enter_context(create_token_file(token_path))
            notice = f"Clients must send the bearer token in {token_path}"
        config = uvicorn.Config(
            require_token(app, token) if token else app,
            log_level="warning",
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
        )
        print(f"Serving http://{format_url_host(host)}:{port}/mcp\n{notice}", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])


def _resolve_address(host: str, port: int) -> tuple[socket.AddressFamily, str]:
    if not 0 <= port < 2**16:
        raise InvalidRequestError(f"--port must be from 0 to 65535, not {port}.")
    try:
        family, *_, socket_address = min(
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        )  # IPv4 first.
    except (socket.gaierror, UnicodeError) as error:
        raise InvalidRequestError(f"Cannot resolve --host {host}: {error}") from error
    return family, str(socket_address[0])


def _list_local_host_names() -> list[str]:
    entries = (entry for interface in psutil.net_if_addrs().values() for entry in interface)
    addresses = [entry.address for entry in entries if entry.family in (socket.AF_INET, socket.AF_INET6)]
    return [socket.gethostname(), *addresses]


def _build_security_settings(host_names: Sequence[str]) -> TransportSecuritySettings:
    """Restricts the Host and Origin headers, which prevents DNS rebinding."""
    hosts = [f"{format_url_host(name)}{port}" for name in host_names for port in ("", ":*")]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
