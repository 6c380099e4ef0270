"""Runs real git, independent of the user's configuration and of any repository around the tests."""

import os
import subprocess

_SETTINGS = {
    "user.name": "Test",
    "user.email": "test@example.org",
    "core.excludesFile": os.devnull,
    "protocol.file.allow": "always",
}


def run_git(directory, *arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    options = [option for name, value in _SETTINGS.items() for option in ("-c", f"{name}={value}")]
    command = ["git", *options, *arguments]
    return subprocess.run(
        command, cwd=directory, env=environment, check=True, capture_output=True
    ).stdout.decode()


def commit_files(directory, *paths):
    """Creates the repository if necessary, and commits `paths` even if they are ignored."""
    if not (directory / ".git").exists():
        run_git(directory, "init")
    run_git(directory, "--literal-pathspecs", "add", "--force", *paths)
    run_git(directory, "commit", "--allow-empty", "--message", "Add files")
    return directory


def list_git_files(directory, suffix=".java"):
    """The files beneath `directory` that git tracks, or would track after `git add .`."""
    output = run_git(directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return sorted({path for path in output.split("\0") if path.endswith(suffix)})
