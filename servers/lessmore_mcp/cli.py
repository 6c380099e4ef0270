"""The `lessmore-mcp` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from lessmore_engine.errors import EngineError, InvalidRequestError
from lessmore_ir.errors import DocumentError
from lessmore_mcp.limits import DEFAULT_TIMEOUT_SECONDS
from lessmore_mcp.transports import DEFAULT_HOST, DEFAULT_PORT
lazy from lessmore_mcp.commands.doctor import run_checks
lazy from lessmore_mcp.commands.serve import run_server
lazy from lessmore_mcp.commands.setup import run_setup

EXIT_UNHEALTHY = 1
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lessmore-mcp", description="Serve code over MCP, on stdio or HTTP."
    )
    parser.add_argument(
        "directories",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="directories to serve (default: the working directory)",
    )
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="a trusted configuration, used in place of each project's lessmore.toml",
    )
    parser.add_argument("--no-raw", action="store_true", help="disable the two tools that take CPGQL")
    parser.add_argument(
        "--trace", type=Path, metavar="FILE", help="record each tool call for `lessmore trace`"
    )
    parser.add_argument(
        "--timeout",
        type=int,
        default=DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help=f"query timeout (default: {DEFAULT_TIMEOUT_SECONDS}, which is below the hosts' own)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--setup", action="store_true", help="download and build the toolchain, then exit")
    mode.add_argument(
        "--doctor", action="store_true", help="check the toolchain, cache and memory, then exit"
    )
    mode.add_argument("--http", action="store_true", help="serve streamable HTTP instead of stdio")
    http = parser.add_argument_group(
        "with --http",
        "Clients must send a bearer token: LESSMORE_TOKEN if it is set, or else one that the server "
        "generates into a file that only you can read.",
    )
    http.add_argument(
        "--host", help=f"address to listen on (default: {DEFAULT_HOST}); beyond loopback, set LESSMORE_TOKEN"
    )
    http.add_argument(
        "--port", type=int, help=f"port to listen on (default: {DEFAULT_PORT}; 0 picks a free one)"
    )
    http.add_argument(
        "--allow-host",
        action="append",
        metavar="NAME",
        help="another host name by which clients reach this machine; may be repeated",
    )
    http.add_argument(
        "--no-auth",
        action="store_true",
        help="require no token, on loopback only; every user of this machine can then read the source",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_intermixed_args(argv)
    exit_status = EXIT_ERROR
    # Errors that leave a task group arrive wrapped in exception groups.
    try:
        exit_status = _run_command(arguments)
    except* (EngineError, DocumentError, OSError) as group:
        print(f"lessmore-mcp: {_get_first_message(group)}", file=sys.stderr)
    except* KeyboardInterrupt:
        exit_status = EXIT_INTERRUPTED
    return exit_status


def _get_first_message(error: BaseException) -> str:
    return _get_first_message(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)


def _run_command(arguments: argparse.Namespace) -> int:
    has_http_option = (
        arguments.host or arguments.port is not None or arguments.allow_host or arguments.no_auth
    )
    if has_http_option and not arguments.http:
        raise InvalidRequestError("--host, --port, --allow-host and --no-auth require --http.")
    if arguments.timeout <= 0:
        raise InvalidRequestError(f"--timeout must be a positive number of seconds, not {arguments.timeout}.")
    if arguments.doctor:
        return 0 if run_checks(_resolve_roots(arguments.directories)) else EXIT_UNHEALTHY
    if arguments.setup:
        run_setup()
    else:
        run_server(_resolve_roots(arguments.directories), arguments)
    return 0


def _resolve_roots(directories: Sequence[Path]) -> list[Path]:
    """Hosts often start a server in the home or root directory, so these are never served by default."""
    if directories:
        return [directory.expanduser().resolve() for directory in directories]
    working_directory = Path.cwd().resolve()
    is_too_broad = working_directory in (Path.home().resolve(), Path(working_directory.anchor))
    return [] if is_too_broad else [working_directory]
