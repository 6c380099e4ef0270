"""Finds a Python that a host can rely on. Under `uvx`, the running one is in a cache that uv may clear."""

import json
import os
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from lessmore_client.errors import UserError


def is_temporary() -> bool:
    return "UV" in os.environ and Path(sys.prefix).resolve().is_relative_to(
        _get_uv_directory("cache").resolve()
    )


def get_permanent_python() -> Path:
    if not is_temporary():
        return Path(sys.executable)  # Resolving the link would leave the virtual environment.
    return _get_uv_directory("tool") / "lessmore" / Path(sys.executable).relative_to(sys.prefix)


def install_permanently() -> None:
    """Installs the running version at the path that `get_permanent_python` returns."""
    print("Running `uv tool install`, so that the host does not depend on uv's cache.", file=sys.stderr)
    _run_uv("tool", "install", "--quiet", "--reinstall-package", "lessmore", _get_requirement())


def _get_requirement() -> str:
    package = distribution("lessmore")
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"lessmore @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    if origin:
        return f"lessmore @ {origin['url']}"
    raise UserError("Install Lessmore with `uv tool install` or pip, and run `lessmore install` from there.")


def _get_uv_directory(kind: str) -> Path:
    return Path(os.fsdecode(_run_uv(kind, "dir", "--color", "never").rstrip(b"\r\n")))


def _run_uv(*arguments: str) -> bytes:
    process = subprocess.run([os.environ["UV"], *arguments], stdout=subprocess.PIPE)
    if process.returncode:
        raise UserError(f"`uv {' '.join(arguments)}` failed.")
    return process.stdout
