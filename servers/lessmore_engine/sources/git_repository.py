"""A git working tree's metadata, read from its files. Git is never run: a repository can make it run code."""

import io
import os
import unicodedata
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

lazy from dulwich.config import ConfigFile

from lessmore_engine.sources.files import read_regular_file
from lessmore_engine.sources.git_index import read_index_paths
from lessmore_engine.sources.watcher import FileWatcher

GIT_ENTRY_NAME = ".git"
_MAX_METADATA_BYTES = 256 * 2**20
_TRUE_VALUES = (b"true", b"yes", b"on", b"1")


class GitRepository:
    def __init__(
        self, working_tree: Path, git_directory: Path, project_root: Path, watcher: FileWatcher
    ) -> None:
        self._working_tree = working_tree
        self._git_directory = git_directory
        self._project_root = project_root
        self._watcher = watcher
        common_directory = _resolve_pointer(git_directory, self._read_file(git_directory / "commondir"))
        self._common_directory = common_directory or git_directory
        self.exclude_patterns = self._read_file(self._common_directory / "info" / "exclude")
        try:
            content = self._read_file(self._common_directory / "config")
            config = ConfigFile.from_file(io.BytesIO(content), expand_includes=False)
        except ValueError:
            config = ConfigFile()
        self.ignores_case = _get_setting(config, b"core", b"ignorecase") in _TRUE_VALUES
        self._precomposes_unicode = _get_setting(config, b"core", b"precomposeunicode") in _TRUE_VALUES
        self._hash_size = 32 if _get_setting(config, b"extensions", b"objectformat") == b"sha256" else 20
        self._path_prefix = self.encode_path(str(working_tree)).rstrip(b"/") + b"/"

    def encode_path(self, path: str) -> bytes:
        """`path` as git spells it."""
        return encode_path(unicodedata.normalize("NFC", path) if self._precomposes_unicode else path)

    def is_tracked(self, path: str) -> bool:
        """Whether the index has an entry for the absolute `path`, or beneath it."""
        name = self.encode_path(path).removeprefix(self._path_prefix)
        name = name.lower() if self.ignores_case else name
        return self._find_next_path(name) == name or self._find_next_path(name + b"/").startswith(name + b"/")

    @cached_property
    def tracks_project(self) -> bool:
        """False after `git init`, and for an archive that was unpacked in an unrelated working tree."""
        if self._working_tree.is_relative_to(self._project_root):
            return bool(self._tracked_paths)
        return self.is_tracked(str(self._project_root))

    def is_linked_worktree_of(self, other: GitRepository) -> bool:
        """Also true for a linked worktree of one of `other`'s submodules."""
        is_linked = self._git_directory != self._common_directory
        return is_linked and self._common_directory.is_relative_to(other._common_directory)

    def _find_next_path(self, name: bytes) -> bytes:
        index = bisect_left(self._tracked_paths, name)
        return self._tracked_paths[index] if index < len(self._tracked_paths) else b""

    @cached_property
    def _tracked_paths(self) -> list[bytes]:
        paths = read_index_paths(lambda name: self._read_file(self._git_directory / name), self._hash_size)
        return sorted(map(bytes.lower, paths) if self.ignores_case else paths)

    def _read_file(self, path: Path) -> bytes:
        return read_metadata_file(os.path.realpath(path), self._watcher)


def open_repository(working_tree: Path, project_root: Path, watcher: FileWatcher) -> GitRepository | None:
    """The repository whose `.git` directory or file is in `working_tree`, if there is a valid one."""
    git_directory: Path | None = Path(os.path.realpath(working_tree / GIT_ENTRY_NAME))
    if git_directory and not git_directory.is_dir():
        pointer = read_metadata_file(str(git_directory), watcher)
        git_directory = _resolve_pointer(working_tree, pointer.removeprefix(b"gitdir: "))
    if not git_directory:
        return None
    if not (git_directory / "HEAD").exists(follow_symlinks=False):
        watcher.add_file(str(git_directory / "HEAD"))
        return None
    return GitRepository(working_tree, git_directory, project_root, watcher)


def read_metadata_file(path: str, watcher: FileWatcher) -> bytes:
    """As in git, a file that cannot be read counts as empty."""
    watcher.add_file(path)
    try:
        return read_regular_file(path, _MAX_METADATA_BYTES) or b""
    except OSError:
        return b""


def encode_path(path: str) -> bytes:
    return os.fsencode(path.replace(os.sep, "/"))


def _resolve_pointer(base_directory: Path, content: bytes) -> Path | None:
    """The directory that a `.git` or `commondir` file names."""
    text = content.rstrip(b"\r\n").decode(errors="surrogateescape")
    target = base_directory / text
    # On Windows, opening a UNC path would send the user's credentials to the host that it names.
    is_remote = target.drive.startswith("\\\\") and target.drive != base_directory.drive
    return None if not text or "\0" in text or is_remote else Path(os.path.realpath(target))


def _get_setting(config: ConfigFile, section: bytes, name: bytes) -> bytes:
    try:
        return config.get((section,), name).lower()
    except KeyError:
        return b""
