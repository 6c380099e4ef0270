"""Runs the installed commands as a user does.

Set LESSMORE_TEST_BIN to the `bin` directory of another installation to run that release's commands instead.
"""

import os
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

_BIN_DIRECTORY = Path(os.environ.get("LESSMORE_TEST_BIN") or Path(sys.executable).parent)


def get_command_path(name):
    return str(_BIN_DIRECTORY / name)


def run_command(name, *arguments, cwd=None, **environment):
    return subprocess.run(
        [get_command_path(name), *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"NO_COLOR": "1", "COLUMNS": "200", "PYTHONUTF8": "1"} | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


def create_stdio_client(*arguments, **client_options):
    """Passes on the whole environment, because the SDK's default omits LESSMORE_HOME."""
    parameters = StdioServerParameters(
        command=get_command_path("lessmore-mcp"), args=list(map(str, arguments)), env=dict(os.environ)
    )
    return Client(parameters, **client_options)


async def call_when_ready(client, tool, arguments, **options):
    """Repeats the call while the graph is building, and returns the MCP result."""
    while True:
        result = await client.call_tool(tool, arguments, **options)
        state = result.meta["lessmore/kind"] if result.is_error else result.structured_content.get("state")
        if state != "building":
            return result
