"""Builds the entry with which a host starts the server."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lessmore_client.connection.server_process import SERVER_ARGUMENTS
from lessmore_client.errors import UserError

type Entry = dict[str, Any]
type OptionChanges = Mapping[str, Sequence[str]]
"""By option name, the arguments that replace that option. An empty sequence removes it."""

# Hosts forward few environment variables. Tokens, and mirror URLs with their passwords, are not recorded.
_DIRECTORY_VARIABLES = ("LESSMORE_HOME", "XDG_CACHE_HOME")
_OTHER_VARIABLES = ("LESSMORE_HEAP_MB", "LESSMORE_CACHE_MB", "LESSMORE_IDLE_SECONDS")

_SERVER_PROGRAM = re.compile(r"(^|[/\\])lessmore[-_]mcp(\.exe)?$|^-mlessmore_mcp$")
_VALUE_OPTIONS = ("--allow-host", "--config", "--host", "--port", "--timeout", "--trace")
"""The options of `lessmore-mcp` that take a value. A test compares them with its parser."""


def build_entry(
    python: Path, directories: Sequence[Path], option_changes: OptionChanges, previous: Entry
) -> Entry:
    """Replaces the directories of `previous`. Its other options, variables and keys are kept."""
    directories = [directory.expanduser().resolve() for directory in directories]
    for directory in directories:
        if not directory.is_dir():
            raise UserError(f"{directory} is not a directory.")
    options = [
        option
        for option in _parse_options(_get_server_arguments(previous))
        if not any(_abbreviates(option[0], name) for name in option_changes)
    ]
    option_arguments = [argument for option in (*options, *option_changes.values()) for argument in option]
    environment = (previous.get("env") or {}) | {
        name: str(Path(value).expanduser().resolve()) if name in _DIRECTORY_VARIABLES else value
        for name in (*_DIRECTORY_VARIABLES, *_OTHER_VARIABLES)
        if (value := os.environ.get(name))
    }
    arguments = [*SERVER_ARGUMENTS, *option_arguments, *map(str, directories)]
    entry = previous | {"type": "stdio", "command": str(python), "args": arguments}
    return entry | ({"env": environment} if environment else {})


def describe_changes(previous: Entry, entry: Entry) -> Iterator[str]:
    """Yields each value of `previous` that `entry` overwrites."""
    for key in ("command", "args"):
        if key in previous and previous[key] != entry[key]:
            yield f"Changed {key} from {json.dumps(previous[key])} to {json.dumps(entry[key])}."
    for name, value in (previous.get("env") or {}).items():
        if value != entry["env"][name]:
            yield f"Changed {name} from {json.dumps(value)} to {json.dumps(entry['env'][name])}."


def _get_server_arguments(entry: Entry) -> Sequence[str]:
    """Returns the arguments after the server's program or module name."""
    if not entry:
        return []
    arguments = entry.get("args", [])
    if isinstance(arguments, list) and isinstance(entry.get("env") or {}, dict):
        command_line = [str(entry.get("command")), *map(str, arguments)]
        for index, argument in enumerate(command_line):
            if _SERVER_PROGRAM.search(argument):
                return command_line[index + 1 :]
    raise UserError(
        "The existing entry is not a `lessmore-mcp` command line, so its settings cannot be kept. "
        "Remove it, or choose another --name."
    )


def _parse_options(arguments: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yields each option with its value, and skips the directories."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            return
        if "=" not in argument and any(_abbreviates(argument, name) for name in _VALUE_OPTIONS):
            yield [argument, next(remaining, "")]
        elif argument.startswith("-"):
            yield [argument]


def _abbreviates(argument: str, option_name: str) -> bool:
    """argparse accepts any unambiguous prefix of an option's name."""
    return argument.startswith("--") and option_name.startswith(argument.partition("=")[0])
