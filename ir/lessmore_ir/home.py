"""The directory in which Lessmore keeps its cache and its HTTP tokens."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def get_home_directory() -> Path:
    override = os.environ.get("LESSMORE_HOME")
    return Path(override).expanduser().resolve() if override else user_cache_path("lessmore", appauthor=False)
