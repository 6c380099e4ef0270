"""The ignore rules that git applies in one directory. All paths are absolute."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lessmore_engine.sources.git_repository import (
    GIT_ENTRY_NAME,
    GitRepository,
    encode_path,
    open_repository,
    read_metadata_file,
)
from lessmore_engine.sources.patterns import PatternList
from lessmore_engine.sources.watcher import FileWatcher

IGNORE_FILE_NAME = ".gitignore"


@dataclass(frozen=True)
class IgnoreRules:
    repository: GitRepository | None = None
    pattern_lists: tuple[tuple[bytes, PatternList], ...] = ()
    """In order of precedence, each with the directory prefix that its patterns are relative to."""
    matches_everything: bool = False
    """True beneath an ignored directory, where no negated pattern has an effect."""

    @staticmethod
    def for_repository(repository: GitRepository, working_tree: str) -> IgnoreRules:
        return IgnoreRules(repository)._add_patterns(working_tree, repository.exclude_patterns)

    @property
    def has_index(self) -> bool:
        """Whether an index tells tracked files from generated ones."""
        return self.repository is not None and self.repository.tracks_project

    def add_ignore_file(self, directory: str, watcher: FileWatcher) -> IgnoreRules:
        if self.matches_everything:
            return self
        return self._add_patterns(
            directory, read_metadata_file(str(Path(directory, IGNORE_FILE_NAME)), watcher)
        )

    def enter_ignored_directory(self) -> IgnoreRules:
        return IgnoreRules(self.repository, matches_everything=True)

    def matches(self, path: str, is_directory: bool) -> bool:
        """Whether the patterns match `path`. Git ignores it only if it is also untracked."""
        if self.pattern_lists:
            encoded_path = self._encode_path(path)
            for prefix, patterns in self.pattern_lists:
                if (is_match := patterns.match(encoded_path.removeprefix(prefix), is_directory)) is not None:
                    return is_match
        return self.matches_everything

    def is_tracked(self, path: str) -> bool:
        return self.repository is not None and self.repository.is_tracked(path)

    def _encode_path(self, path: str) -> bytes:
        return self.repository.encode_path(path) if self.repository else encode_path(path)

    def _add_patterns(self, directory: str, content: bytes) -> IgnoreRules:
        patterns = PatternList(content, self.repository is not None and self.repository.ignores_case)
        if patterns.is_empty:
            return self
        prefix = self._encode_path(directory).rstrip(b"/") + b"/"
        return replace(self, pattern_lists=((prefix, patterns), *self.pattern_lists))


def read_inherited_rules(root: Path, served_root: Path, watcher: FileWatcher) -> IgnoreRules:
    """The rules of `root`'s ancestors, up to the top of its working tree or else up to `served_root`.

    They do not apply if they ignore `root` itself, since the user has asked for it.
    """
    rules, top = IgnoreRules(), served_root
    for directory in (root, *root.parents):
        if _has_trusted_git_entry(directory, root) and (
            repository := open_repository(directory, root, watcher)
        ):
            if directory == root:
                return rules
            rules, top = IgnoreRules.for_repository(repository, str(directory)), directory
            break
    directory = top
    for name in root.relative_to(top).parts:
        rules = rules.add_ignore_file(str(directory), watcher)
        directory /= name
        if rules.matches(str(directory), is_directory=True):
            rules = rules.enter_ignored_directory()
    return IgnoreRules() if rules.matches_everything and not rules.is_tracked(str(root)) else rules


def _has_trusted_git_entry(directory: Path, root: Path) -> bool:
    """Like git's safe.directory: another user's `/tmp/.git` must not hide the project's files."""
    with suppress(OSError):
        return os.lstat(directory / GIT_ENTRY_NAME).st_uid == root.stat().st_uid or directory == root
    return False
