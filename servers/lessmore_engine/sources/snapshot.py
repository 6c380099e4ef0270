"""A project's content at one moment: the source files of one language, or a prebuilt graph."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lessmore_engine.errors import InvalidRequestError, RequestRejectedError
from lessmore_engine.frontends.registry import is_relevant_file
from lessmore_engine.sources.config import read_config
from lessmore_engine.sources.decoding import decode_source
from lessmore_engine.sources.files import read_regular_file
from lessmore_engine.sources.listing import Listing, affects_listing, list_sources
from lessmore_engine.sources.location import ProjectLocation
from lessmore_engine.sources.watcher import FileWatcher
from lessmore_ir import diagnostics
from lessmore_ir.diagnostics import Diagnostic
from lessmore_ir.languages import LANGUAGES, Language, is_companion_file

MAX_FILE_COUNT = 100_000
MAX_FILE_BYTES = 16 * 2**20
MAX_PROJECT_BYTES = 1024 * 2**20

_SIZE_ADVICE = "Open one of its subdirectories, or list generated code under `exclude` in lessmore.toml."


@dataclass(frozen=True)
class Snapshot:
    root: Path
    digest: str
    language: str | None = None
    """None for a prebuilt graph."""
    sources: Mapping[str, bytes] = field(default_factory=dict)
    """UTF-8 text with `\\n` line endings, by relative path."""
    diagnostics: Sequence[Diagnostic] = ()
    language_file_counts: Mapping[str, int] = field(default_factory=dict)
    """For each supported language that is present."""


@dataclass
class _SourceFiles:
    contents: dict[str, bytes] = field(default_factory=dict)
    oversized: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    by_assumed_encoding: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def take_snapshot(location: ProjectLocation, language: str | None = None) -> tuple[Snapshot, FileWatcher]:
    """Returns the snapshot, and a watcher that detects when it is stale."""
    root = location.root
    if root.resolve() != root or not root.exists():
        raise InvalidRequestError(f"{root} no longer exists.")
    watcher = FileWatcher(root, affects_listing)
    if root.is_file():
        watcher.add_file(str(root))
        return Snapshot(root, compute_file_digest(root)), watcher
    config = read_config(location, watcher).config
    listing = list_sources(root, location.served_root, config.exclude, watcher)
    file_counts = {
        name: len(listing.files_by_language[name]) for name in LANGUAGES if name in listing.files_by_language
    }
    language = language or max(file_counts, key=file_counts.__getitem__, default=None)
    if language is None or language not in file_counts:
        raise _build_no_sources_error(root, listing, language)
    companion_endings = tuple(f".{suffix}" for suffix in LANGUAGES[language].companion_suffixes)
    companion_paths = (path for path in listing.companion_files if path.endswith(companion_endings))
    paths = sorted([*listing.files_by_language[language], *companion_paths])
    files = _read_files(root, paths, LANGUAGES[language], config.encoding, watcher)
    digest = hashlib.sha256()
    for path, content in files.contents.items():
        digest.update(f"{path}\0{len(content)}\0".encode() + content)
    omissions = list(_list_diagnostics(listing, language, files))
    return Snapshot(root, digest.hexdigest(), language, files.contents, omissions, file_counts), watcher


def compute_file_digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _read_files(
    root: Path, paths: Sequence[str], language: Language, encoding: str | None, watcher: FileWatcher
) -> _SourceFiles:
    if len(paths) > MAX_FILE_COUNT:
        raise RequestRejectedError(
            f"{root} has {len(paths):,} source files, and the limit is {MAX_FILE_COUNT:,}. {_SIZE_ADVICE}"
        )
    files, total_bytes = _SourceFiles(), 0
    for path in paths:
        absolute_path = os.path.join(root, path)  # noqa: PTH118 (several times faster than Path)
        watcher.add_file(absolute_path)
        try:
            path.encode()  # Joern cannot open a file whose name is not valid Unicode.
            content = read_regular_file(absolute_path, MAX_FILE_BYTES)
        except RequestRejectedError:
            if not is_companion_file(path):  # XML of this size is data.
                files.oversized.append(path)
            continue
        except OSError, UnicodeError:
            content = None
        if content is None:
            files.unreadable.append(path)
            continue
        if not is_relevant_file(language.name, path, content):
            continue
        text, assumed_encoding = decode_source(content, language, encoding)
        files.contents[path] = text.encode(errors="replace")
        if assumed_encoding:
            files.by_assumed_encoding[assumed_encoding].append(path)
        if (total_bytes := total_bytes + len(content)) > MAX_PROJECT_BYTES:
            raise RequestRejectedError(
                f"{root} has more than the limit of {MAX_PROJECT_BYTES >> 20} MB of source. {_SIZE_ADVICE}"
            )
    return files


def _list_diagnostics(listing: Listing, language: str, files: _SourceFiles) -> Iterator[Diagnostic]:
    others = {name: paths for name, paths in listing.files_by_language.items() if name != language}
    if unselected := {name: paths for name, paths in others.items() if name in LANGUAGES}:
        yield diagnostics.UnselectedLanguages(_count_files(unselected))
    if unsupported := {name: paths for name, paths in others.items() if name not in LANGUAGES}:
        yield diagnostics.UnsupportedLanguages(_count_files(unsupported))
    if listing.symlinks:
        yield diagnostics.SymlinkedFiles(_sort_paths(listing.symlinks))
    if unreadable := listing.unreadable_directories + files.unreadable:
        yield diagnostics.UnreadableFiles(_sort_paths(unreadable))
    if files.oversized:
        yield diagnostics.OversizedFiles(files.oversized, MAX_FILE_BYTES)
    if listing.ignored_files:
        yield diagnostics.GitignoredFiles(len(listing.ignored_files))
    if listing.excluded_files:
        yield diagnostics.ExcludedFiles(len(listing.excluded_files))
    for encoding, paths in sorted(files.by_assumed_encoding.items()):
        yield diagnostics.AssumedEncoding(paths, encoding)


def _sort_paths(paths: Sequence[str]) -> list[str]:
    """Also replaces the bytes of a file name that are not valid Unicode, which JSON cannot hold."""
    return sorted(path.encode(errors="replace").decode() for path in paths)


def _count_files(files_by_language: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The largest count comes first."""
    names = sorted(files_by_language, key=lambda name: (-len(files_by_language[name]), name))
    return {name: len(files_by_language[name]) for name in names}


def _build_no_sources_error(root: Path, listing: Listing, language: str | None) -> InvalidRequestError:
    def format_count(count: int, noun: str) -> str:
        return f"{count} {noun}{'' if count == 1 else 's'}"

    counts = [
        format_count(count, f"{name} file") for name, count in _count_files(listing.files_by_language).items()
    ]
    omissions = {
        "Excluded by the configuration": listing.excluded_files,
        "Ignored by .gitignore": listing.ignored_files,
        "Symbolic links, which are not followed": listing.symlinks,
        "Unreadable": listing.unreadable_directories,
    }
    sentences = [
        f"{root} has nothing to analyse in {language or ', '.join(LANGUAGES)}.",
        f"It holds {', '.join(counts) or 'no source files'}.",
        *(
            f"{reason}: {format_count(len(paths), 'path')}, such as {_sort_paths(paths)[0]}."
            for reason, paths in omissions.items()
            if paths
        ),
        "Files that git ignores are not read.",
        "For another language, open a cpg.bin built with its Joern frontend.",
    ]
    return InvalidRequestError(" ".join(sentences))
