"""Add Lessmore to an MCP host, for the given directories.

This prepares the toolchain, then writes one entry to the host's list of servers. The rest of that file is
preserved. Reinstalling replaces the entry's directories, and keeps its options and environment variables.
"""

import argparse
import json
import os
import sys
from pathlib import Path
lazy import subprocess

from lessmore_client.errors import UserError
from lessmore_client.installation.hosts import HOSTS
from lessmore_client.rendering.escaping import escape_control_characters
lazy from lessmore_client.connection.server_process import SERVER_ARGUMENTS
lazy from lessmore_client.files import write_atomically
lazy from lessmore_client.installation import interpreter
lazy from lessmore_client.installation.entry import Entry, build_entry, describe_changes
lazy from lessmore_client.installation.host_config import HostConfig


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS, metavar="HOST", help=", ".join(HOSTS))
    parser.add_argument(
        "directories", nargs="+", type=Path, metavar="DIR", help="directories that the host may read"
    )
    parser.add_argument("--print", action="store_true", help="print a new entry as JSON, and change nothing")
    parser.add_argument("--name", default="lessmore", help="the entry's name (default: lessmore)")
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="another file, such as a project's .mcp.json"
    )
    raw_group = parser.add_mutually_exclusive_group()
    raw_group.add_argument("--no-raw", action="store_true", help="disable the two tools that take CPGQL")
    raw_group.add_argument("--raw", action="store_true", help="remove --no-raw from an existing entry")
    trace_group = parser.add_mutually_exclusive_group()
    trace_group.add_argument(
        "--trace", type=Path, metavar="FILE", help="record the host's calls in this file"
    )
    trace_group.add_argument("--no-trace", action="store_true", help="remove --trace from an existing entry")


def run_command(arguments: argparse.Namespace) -> int:
    host = HOSTS[arguments.host]
    if arguments.print:
        print(json.dumps({host.section: {arguments.name: _build_requested_entry(arguments, {})}}, indent=2))
        if interpreter.is_temporary():
            print("This entry works once Lessmore is installed with `uv tool install`.", file=sys.stderr)
        return 0

    path = (arguments.config or host.get_config_path()).expanduser()
    _, entry, _ = _plan_update(arguments, path)  # Rejects a malformed file before the slow setup.
    if interpreter.is_temporary():
        interpreter.install_permanently()
    setup_environment = os.environ | {name: str(value) for name, value in (entry.get("env") or {}).items()}
    if subprocess.run([entry["command"], *SERVER_ARGUMENTS, "--setup"], env=setup_environment).returncode:
        raise UserError(f"The toolchain could not be prepared, so {path} was not changed.")

    previous, entry, content = _plan_update(
        arguments, path
    )  # A running host may have written the file since.
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)  # Hosts store tokens in these files.
    write_atomically(path, content)
    print(
        escape_control_characters(
            f"Wrote the entry {arguments.name} to {path}. Restart {host.title} to use it."
        )
    )
    for change in describe_changes(previous, entry):
        print(change)
    return 0


def _plan_update(arguments: argparse.Namespace, path: Path) -> tuple[Entry, Entry, bytes]:
    """Returns the existing entry, the new entry and the new content of `path`."""
    config, section = HostConfig(path), HOSTS[arguments.host].section
    previous = config.get_entry(section, arguments.name)
    entry = _build_requested_entry(arguments, previous)
    return previous, entry, config.render_with_entry(section, arguments.name, entry)


def _build_requested_entry(arguments: argparse.Namespace, previous: Entry) -> Entry:
    option_changes = {}
    if arguments.no_raw or arguments.raw:
        option_changes["--no-raw"] = ["--no-raw"] if arguments.no_raw else []
    if arguments.trace or arguments.no_trace:
        option_changes["--trace"] = (
            ["--trace", str(arguments.trace.expanduser().resolve())] if arguments.trace else []
        )
    python, host = interpreter.get_permanent_python(), HOSTS[arguments.host]
    # A variable in `previous` is the user's own, so only the new values are checked.
    if host.expands_variables and "${" in json.dumps(
        build_entry(python, arguments.directories, option_changes, {})
    ):
        raise UserError(
            f"{host.title} would expand the `${{` in a path as a variable. Rename that directory."
        )
    return build_entry(python, arguments.directories, option_changes, previous)
