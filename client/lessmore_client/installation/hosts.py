"""The supported hosts, and the location of each one's configuration file."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Host(NamedTuple):
    title: str
    get_config_path: Callable[[], Path]
    section: str = "mcpServers"
    expands_variables: bool = True
    """Whether the host expands `${...}` in an entry."""


def _get_directory(variable: str, *default_parts: str) -> Path:
    return Path(os.environ.get(variable) or Path.home().joinpath(*default_parts))


def _get_settings_directory(application: str) -> Path:
    """Returns the directory in which Electron stores an application's settings."""
    system: str = sys.platform
    if system == "darwin":
        return Path.home() / "Library" / "Application Support" / application
    if system == "win32":
        return _get_directory("APPDATA", "AppData", "Roaming") / application
    return _get_directory("XDG_CONFIG_HOME", ".config") / application


def _get_claude_desktop_path() -> Path:
    # An MSIX package reads a private copy of the roaming directory.
    package_directories = _get_directory("LOCALAPPDATA", "AppData", "Local").glob(
        "Packages/Claude_*/LocalCache/Roaming/Claude"
    )
    return min(package_directories, default=_get_settings_directory("Claude")) / "claude_desktop_config.json"


HOSTS = {
    "claude-desktop": Host("Claude Desktop", _get_claude_desktop_path, expands_variables=False),
    "claude-code": Host("Claude Code", lambda: _get_directory("CLAUDE_CONFIG_DIR") / ".claude.json"),
    "cursor": Host("Cursor", lambda: Path.home() / ".cursor" / "mcp.json"),
    "vscode": Host(
        "VS Code", lambda: _get_settings_directory("Code") / "User" / "mcp.json", section="servers"
    ),
}
