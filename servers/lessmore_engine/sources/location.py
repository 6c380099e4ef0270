"""Where a project's files are."""

from pathlib import Path
from typing import NamedTuple


class ProjectLocation(NamedTuple):
    root: Path
    """A directory, or the file of a prebuilt graph."""
    served_root: Path
    """The served directory that contains `root`. No source or configuration outside it is read."""
    config_path: Path | None = None
    """A file given by the user, which replaces the project's own configuration and can be anywhere."""
