"""Lists a project's source files as git would, and records the source files that it omits."""

import os
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
lazy import mimetypes

from lessmore_engine.errors import RequestRejectedError
from lessmore_engine.sources.git_repository import GIT_ENTRY_NAME, encode_path, open_repository
from lessmore_engine.sources.gitignore import IGNORE_FILE_NAME, IgnoreRules, read_inherited_rules
from lessmore_engine.sources.patterns import PatternList
from lessmore_engine.sources.watcher import FileWatcher
from lessmore_ir.home import get_home_directory
from lessmore_ir.languages import detect_language, is_companion_file

MAX_ENTRY_COUNT = 1_000_000
MAX_OMITTED_ENTRY_COUNT = 200_000
"""Omitted directories are walked only to count their source files, and no further than this."""

_VERSION_CONTROL_DIRECTORIES = frozenset({GIT_ENTRY_NAME, ".hg", ".svn"})
_PACKAGE_DIRECTORIES = frozenset({"node_modules"})
_VIRTUAL_ENVIRONMENT_MARKER = "pyvenv.cfg"
_VIRTUAL_ENVIRONMENT_DIRECTORIES = _PACKAGE_DIRECTORIES | {
    *("bin", "etc", "include", "lib", "lib64", "share"),
    *("Include", "Lib", "Scripts"),
}


@dataclass
class Listing:
    """Paths are relative to the project, with `/` on every system."""

    files_by_language: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Includes unsupported languages."""
    companion_files: list[str] = field(default_factory=list)
    """Files, such as XML, whose content decides whether they belong to the program."""
    symlinks: list[str] = field(default_factory=list)
    """Links that may lead to source code that is not listed."""
    unreadable_directories: list[str] = field(default_factory=list)
    ignored_files: list[str] = field(default_factory=list)
    """Files that match `.gitignore` where no index says whether they are tracked."""
    excluded_files: list[str] = field(default_factory=list)


def affects_listing(file_name: str) -> bool:
    special_names = (IGNORE_FILE_NAME, GIT_ENTRY_NAME, _VIRTUAL_ENVIRONMENT_MARKER)
    return (
        file_name in special_names or detect_language(file_name) is not None or is_companion_file(file_name)
    )


def list_sources(root: Path, served_root: Path, exclude: Sequence[str], watcher: FileWatcher) -> Listing:
    """`served_root` is the served directory that contains `root`. `exclude` is relative to `root`."""
    return _TreeWalker(root, exclude, watcher).walk(read_inherited_rules(root, served_root, watcher))


class _Directory(NamedTuple):
    path: str
    prefix: str
    """The relative path with a trailing slash, or empty for the root."""
    rules: IgnoreRules
    omitted_files: list[str] | None = None
    """If the directory is omitted, the list that records its source files."""


class _TreeWalker:
    def __init__(self, root: Path, exclude: Sequence[str], watcher: FileWatcher) -> None:
        self._root = root
        self._exclude = PatternList("\n".join(exclude).encode()) if exclude else None
        self._watcher = watcher
        self._cache_directory = str(get_home_directory())
        self._listing = Listing()
        self._internal_symlinks: dict[str, str] = {}
        self._pending: list[_Directory] = []
        self._pending_omitted: deque[_Directory] = deque()

    def walk(self, rules: IgnoreRules) -> Listing:
        self._pending.append(_Directory(str(self._root), "", rules))
        entry_count = omitted_entry_count = 0
        while self._pending:
            if (entry_count := entry_count + self._visit_directory(self._pending.pop())) > MAX_ENTRY_COUNT:
                raise RequestRejectedError(
                    f"{self._root} contains more than {MAX_ENTRY_COUNT:,} files. "
                    "Open one of its subdirectories."
                )
        while self._pending_omitted and omitted_entry_count < MAX_OMITTED_ENTRY_COUNT:
            omitted_entry_count += self._visit_directory(self._pending_omitted.popleft())
        if self._internal_symlinks:
            listed_files = set().union(*self._listing.files_by_language.values())
            links = self._internal_symlinks.items()
            self._listing.symlinks += [link for link, target in links if target not in listed_files]
        return self._listing

    def _visit_directory(self, directory: _Directory) -> int:
        """Returns the number of its entries."""
        if directory.omitted_files is None:
            self._watcher.add_directory(directory.path)
        try:
            with os.scandir(directory.path) as iterator:
                entries = {entry.name: entry for entry in iterator}
        except OSError:
            if directory.omitted_files is None:
                self._listing.unreadable_directories.append(directory.prefix or "./")
            return 0
        if (rules := self._read_rules(directory, entries)) is None:
            return 0
        self._visit_entries(entries, directory._replace(rules=rules))
        return len(entries)

    def _visit_entries(self, entries: Mapping[str, os.DirEntry[str]], directory: _Directory) -> None:
        is_virtual_environment = directory.prefix and _VIRTUAL_ENVIRONMENT_MARKER in entries
        package_directories = (
            _VIRTUAL_ENVIRONMENT_DIRECTORIES if is_virtual_environment else _PACKAGE_DIRECTORIES
        )
        for name, entry in entries.items():
            if entry.is_symlink() or entry.is_junction():
                if name not in package_directories:
                    self._visit_symlink(entry, directory)
            elif entry.is_dir():
                if name not in _VERSION_CONTROL_DIRECTORIES and entry.path != self._cache_directory:
                    self._queue_directory(entry, directory, name in package_directories)
            elif (language := detect_language(name)) and entry.is_file():
                self._visit_file(entry, directory, language)
            elif is_companion_file(name) and entry.is_file():
                self._visit_companion_file(entry, directory)

    def _read_rules(self, directory: _Directory, entries: Mapping[str, object]) -> IgnoreRules | None:
        """None for a nested worktree, which is another checkout of the sources that surround it."""
        rules = directory.rules
        if GIT_ENTRY_NAME in entries and (
            repository := open_repository(Path(directory.path), self._root, self._watcher)
        ):
            if rules.repository and repository.is_linked_worktree_of(rules.repository) and rules.has_index:
                return None
            rules = IgnoreRules.for_repository(repository, directory.path)
        return rules.add_ignore_file(directory.path, self._watcher) if IGNORE_FILE_NAME in entries else rules

    def _queue_directory(self, entry: os.DirEntry[str], parent: _Directory, holds_packages: bool) -> None:
        path, rules, omitted_files = parent.prefix + entry.name, parent.rules, parent.omitted_files
        if holds_packages or rules.matches(entry.path, is_directory=True):
            if not rules.is_tracked(entry.path):
                if holds_packages or rules.has_index:
                    return
                omitted_files = self._listing.ignored_files if omitted_files is None else omitted_files
            rules = rules.enter_ignored_directory()
        if self._is_excluded(path, is_directory=True):
            omitted_files = self._listing.excluded_files
        queue = self._pending if omitted_files is None else self._pending_omitted
        queue.append(_Directory(entry.path, f"{path}/", rules, omitted_files))

    def _visit_file(self, entry: os.DirEntry[str], parent: _Directory, language: str) -> None:
        path, rules = parent.prefix + entry.name, parent.rules
        is_ignored = rules.matches(entry.path, is_directory=False) and not rules.is_tracked(entry.path)
        if is_ignored and rules.has_index:
            return
        if self._is_excluded(path, is_directory=False):
            self._listing.excluded_files.append(path)
        elif parent.omitted_files is not None:
            parent.omitted_files.append(path)
        elif is_ignored:
            self._listing.ignored_files.append(path)
        else:
            self._listing.files_by_language[language].append(path)

    def _visit_companion_file(self, entry: os.DirEntry[str], parent: _Directory) -> None:
        path, rules = parent.prefix + entry.name, parent.rules
        is_ignored = rules.matches(entry.path, is_directory=False) and not rules.is_tracked(entry.path)
        if (
            parent.omitted_files is None
            and not is_ignored
            and not self._is_excluded(path, is_directory=False)
        ):
            self._listing.companion_files.append(path)

    def _visit_symlink(self, entry: os.DirEntry[str], parent: _Directory) -> None:
        """A link out of the project is judged by its name, so that nothing about its target is disclosed."""
        path, rules = parent.prefix + entry.name, parent.rules
        is_source_file = detect_language(entry.name) is not None
        if (
            parent.omitted_files is not None
            or (not is_source_file and Path(entry.name).suffix in mimetypes.types_map)
            or (rules.matches(entry.path, is_directory=False) and not rules.is_tracked(entry.path))
            or self._is_excluded(path, is_directory=True)
        ):
            return
        target = Path(os.path.realpath(entry.path))
        if not target.is_relative_to(self._root):
            self._listing.symlinks.append(path)
        elif is_source_file and target.is_file():
            self._internal_symlinks[path] = target.relative_to(self._root).as_posix()

    def _is_excluded(self, path: str, is_directory: bool) -> bool:
        return self._exclude is not None and bool(self._exclude.match(encode_path(path), is_directory))
