"""Finds and reads the configuration of a project."""

import os
from pathlib import Path
from typing import NamedTuple

from lessmore_engine.errors import InvalidRequestError, RequestRejectedError
from lessmore_engine.sources.files import read_regular_file
from lessmore_engine.sources.location import ProjectLocation
from lessmore_engine.sources.watcher import FileWatcher
from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.config import CONFIG_FILE_NAME, ProjectConfig, parse_config

_MAX_CONFIG_BYTES = 16 * 2**20
_NO_CONFIG = ProjectConfig()


class ResolvedConfig(NamedTuple):
    path: Path | None
    """None if the project has no configuration file."""
    config: ProjectConfig


def read_config(location: ProjectLocation, watcher: FileWatcher | None = None) -> ResolvedConfig:
    """Reads `location.config_path`, or else `lessmore.toml` in the project or beside its graph file."""
    root, served_root, user_path = location
    path = user_path or (root.parent if root.is_file() else root) / CONFIG_FILE_NAME
    if watcher:
        watcher.add_file(str(path))
    if not user_path and not (os.path.lexists(path) and path.parent.is_relative_to(served_root)):
        return ResolvedConfig(None, _NO_CONFIG)
    real_path = Path(os.path.realpath(path))
    if not user_path and not real_path.is_relative_to(served_root):
        raise RequestRejectedError(f"{path} leads outside the served directories.")
    if watcher:
        watcher.add_file(str(real_path))
    try:
        if (content := read_regular_file(real_path, _MAX_CONFIG_BYTES)) is None:
            raise InvalidRequestError(f"The configuration {path} does not exist or is not a regular file.")
        return ResolvedConfig(path, parse_config(content, str(user_path or CONFIG_FILE_NAME)))
    except OSError as error:
        raise InvalidRequestError(f"{path} could not be read: {error.strerror}.") from None
    except DocumentError as error:
        raise InvalidRequestError(str(error)) from None
