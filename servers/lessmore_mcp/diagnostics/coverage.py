"""Decides which of a project's diagnostics concern one result. `open_project` reports them all."""

import re
from collections.abc import Container, Iterable
from weakref import WeakKeyDictionary

from lessmore_engine.projects.graph import Graph
from lessmore_ir.diagnostics import (
    AssumedEncoding,
    Diagnostic,
    IncompleteCoverage,
    OversizedFiles,
    SymlinkedFiles,
    UnparsedFiles,
    UnreadableFiles,
    UnselectedLanguages,
    UnsupportedLanguages,
)
from lessmore_ir.languages import detect_language, get_language
from lessmore_ir.syntax.normalization import is_regex
from lessmore_ir.syntax.query import Between, Filter, Flow, Match, Relation, Selector
from lessmore_mcp.diagnostics.selectors import find_positive_matches

_MAX_NAMED_FILES = 3
_NAME_FIELDS = ("name", "class", "method")
_CROSS_FILE_MODIFIERS = {"recursive", "guessed", "external", "field"}
_KINDS_WITH_SYNTHETIC_NAMES = ("statement", "condition", "operation")
# Names such as `<init>` and `__enter__` are in the graph without being in the source.
_SOURCE_NAME_PATTERN = re.compile(r"(?!__)[\w*]+")

_unparsed_sources: WeakKeyDictionary[Graph, dict[str, str]] = WeakKeyDictionary()


def check_coverage(graph: Graph, subject: Selector | Flow | None) -> list[Diagnostic]:
    """Summarises the files that were not fully analysed, except those that cannot affect `subject`."""
    selector = subject if isinstance(subject, Selector) and _is_file_local(subject) else None
    files: list[str] = []
    other_language_file_count = 0
    for diagnostic in graph.diagnostics:
        match diagnostic:
            case UnparsedFiles():
                candidates = _filter_by_path(diagnostic.files, selector)
                files += (file for file in candidates if not selector or _may_contain(graph, file, selector))
            case OversizedFiles():
                files += _filter_by_path(diagnostic.files, selector)
            case SymlinkedFiles() | UnreadableFiles():  # These include directories, with unknown contents.
                files += diagnostic.files
            case UnselectedLanguages() | UnsupportedLanguages() if not _is_language_specific(graph, selector):
                other_language_file_count += sum(diagnostic.file_counts.values())
    if not files and not other_language_file_count:
        return []
    named_files = sorted(files) if len(files) <= _MAX_NAMED_FILES else []
    return [IncompleteCoverage(len(files), named_files, other_language_file_count)]


def check_raw_query_coverage(graph: Graph) -> list[Diagnostic]:
    return [*check_coverage(graph, None), *graph.overlay_diagnostics]


def check_encodings(graph: Graph, files: Container[object] | None) -> list[Diagnostic]:
    """Reports an assumed encoding for those of `files` that have one, or for all if `files` is None."""
    return [
        AssumedEncoding(affected_files, diagnostic.encoding)
        for diagnostic in graph.diagnostics
        if isinstance(diagnostic, AssumedEncoding)
        and (affected_files := [file for file in diagnostic.files if files is None or file in files])
    ]


def _is_file_local(selector: Selector) -> bool:
    """Whether an element's own file determines if it matches. Types, calls and flows involve other files."""
    return selector.kind != "endpoint" and all(
        _is_local_filter(item, selector.kind) for item in selector.filters
    )


def _is_local_filter(query_filter: Filter, kind: str) -> bool:
    match query_filter:
        case Between() | Match(field="file" | "package" | "code"):
            return True
        case Match("modifiers", patterns):
            return _CROSS_FILE_MODIFIERS.isdisjoint(patterns)
        case Match(field, patterns):
            # A qualified name or a signature depends on type resolution.
            return field in _NAME_FIELDS and not any(re.search(r"[.(]", pattern) for pattern in patterns)
        case Relation("annotation" | "inside" | "contains" | "or", targets):
            return kind != "class" and all(map(_is_file_local, targets))
    return False


def _may_match(patterns: Iterable[str], text: str) -> bool:
    """A necessary condition for a match. The JVM has the exact rules."""
    return any(is_regex(pattern) or all(part in text for part in pattern.split("*")) for pattern in patterns)


def _filter_by_path(files: Iterable[str], selector: Selector | None) -> list[str]:
    file_filters = find_positive_matches(selector, "file") if selector else []
    return [file for file in files if all(_may_match(match.patterns, file) for match in file_filters)]


def _may_contain(graph: Graph, file: str, selector: Selector) -> bool:
    """Whether the text of the unparsed `file` has the name that `selector` requires."""
    if get_language(graph.language).has_macros or selector.kind in _KINDS_WITH_SYNTHETIC_NAMES:
        return True
    return all(
        _may_match(match.patterns, _read_unparsed_source(graph, file))
        for match in find_positive_matches(selector, "name")
        if all(map(_SOURCE_NAME_PATTERN.fullmatch, match.patterns))
    )


def _read_unparsed_source(graph: Graph, file: str) -> str:
    sources = _unparsed_sources.setdefault(graph, {})
    if file not in sources:
        sources[file] = graph.get_source(file)
    return sources[file]


def _is_language_specific(graph: Graph, selector: Selector | None) -> bool:
    """Whether `selector` is restricted to files with a suffix of the graph's language."""
    return selector is not None and any(
        all(detect_language(pattern) == graph.language for pattern in match.patterns)
        for match in find_positive_matches(selector, "file")
    )
