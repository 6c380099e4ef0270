"""The text of every diagnostic."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lessmore_ir import diagnostics
from lessmore_ir.diagnostics import Diagnostic

_MAX_LISTED_NAMES = 5


def format_diagnostic(diagnostic: Diagnostic) -> str:
    return FORMATTERS[type(diagnostic)](diagnostic)


def _format_count(count: int, singular: str, plural: str = "") -> str:
    return f"{count} {singular if count == 1 else plural or f'{singular}s'}"


def _format_names(names: Sequence[str]) -> str:
    listed = ", ".join(sorted(names)[:_MAX_LISTED_NAMES])
    omitted_count = len(names) - _MAX_LISTED_NAMES
    return f"{listed} and {omitted_count} more" if omitted_count > 0 else listed


def _format_file_counts(file_counts: Mapping[str, int]) -> str:
    entries = sorted(file_counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return ", ".join(_format_count(count, f"{language} file") for language, count in entries)


def _format_cause(cause: Diagnostic | None, default: str = "") -> str:
    return format_diagnostic(cause) if cause else default


def _format_coverage(note: diagnostics.IncompleteCoverage) -> str:
    parts = []
    if note.file_count:
        parts.append(_format_names(note.files) or _format_count(note.file_count, "file"))
    if note.other_language_file_count:
        parts.append(f"{_format_count(note.other_language_file_count, 'file')} in other languages")
    return f"May be incomplete. Not fully analysed (see open_project): {'; '.join(parts)}."


def _format_unmatched_filter(note: diagnostics.UnmatchedFilter) -> str:
    candidates = f"the {note.candidate_count} {note.query_type}"
    if note.passed_filters:
        candidates += f" that pass {', '.join(f'`{name}`' for name in note.passed_filters)}"
    name = f"{'negated ' * note.negated}`{note.failing_filter}`"
    condition = f"{name} {' or '.join(map(repr, note.patterns))}" if note.patterns else f"that {name}"
    sentences = [f"None of {candidates} has {condition}."]
    if note.regex_suggestion:
        sentences.append(f"If that is a regular expression, write {note.regex_suggestion!r}.")
    if note.candidate_values:
        sentences.append(f"They have: {', '.join(note.candidate_values)}.")
    if note.nearest_values:
        sentences.append(f"Nearest: {', '.join(note.nearest_values)}.")
    if counts := [f"{count} {query_type}" for query_type, count in note.counts_by_query_type.items()]:
        sentences.append(f"That name is on {' and '.join(counts)}.")
    if note.cause:
        sentences.append(f"Within `{note.failing_filter}`: {format_diagnostic(note.cause)}")
    elif note.failing_filter == "value" and not note.negated:
        sentences.append("Plain text in `value` is a constant; for other expressions give a selector.")
    return " ".join(sentences)


def _format_cleared_by_configuration(note: diagnostics.ClearedByConfiguration) -> str:
    count = "an unknown number of results" if note.count is None else _format_count(note.count, "result")
    return f"Sanitisers and guards from the project's configuration cleared {count}."


def _format_truncated_source(note: diagnostics.TruncatedSource) -> str:
    text = f"Truncated at the size limit: {note.file} continues at line {note.next_line}."
    if note.omitted_method_count:
        text += f" {_format_count(note.omitted_method_count, 'more method matches', 'more methods match')}."
    return text


FORMATTERS: Mapping[type[Diagnostic], Callable[[Any], str]] = {
    diagnostics.UnparsedFiles: lambda note: (
        f"Not fully analysed, as they have syntax errors: {_format_names(note.files)}."
    ),
    diagnostics.SymlinkedFiles: lambda note: (
        f"Not analysed, as symbolic links are not followed: {_format_names(note.files)}."
    ),
    diagnostics.UnreadableFiles: lambda note: (
        f"Not analysed, as they could not be read: {_format_names(note.files)}."
    ),
    diagnostics.OversizedFiles: lambda note: (
        f"Not analysed, as they are over {note.max_bytes >> 20} MB: {_format_names(note.files)}."
    ),
    diagnostics.UnsupportedLanguages: lambda note: (
        f"Not analysed, as the language is not supported: {_format_file_counts(note.file_counts)}."
    ),
    diagnostics.UnselectedLanguages: lambda note: (
        f"Not in this graph, which holds one language: {_format_file_counts(note.file_counts)}. "
        f"To switch, call open_project with language {' or '.join(map(repr, note.file_counts))}."
    ),
    diagnostics.GitignoredFiles: lambda note: (
        f"Not analysed: {_format_count(note.file_count, 'source file')} matching an ignore pattern. "
        "There is no git index to say which files are tracked."
    ),
    diagnostics.ExcludedFiles: lambda note: (
        f"Not analysed: {_format_count(note.file_count, 'source file')} matching the configured `exclude`."
    ),
    diagnostics.AssumedEncoding: lambda note: (
        f"Not UTF-8, and decoded as {note.encoding}: {_format_names(note.files)}. "
        "If that is wrong, set `encoding` in lessmore.toml."
    ),
    diagnostics.OversizedMethods: lambda note: (
        f"Too large for Joern's own reachableBy: {_format_names(note.methods)}."
    ),
    diagnostics.IncompleteCoverage: _format_coverage,
    diagnostics.NoElements: lambda note: (
        f"No {note.query_type} were recognised. This graph's frontend may represent them in another way."
        if note.is_prebuilt_graph
        else f"The analysed code has no {note.query_type}."
    ),
    diagnostics.NoRecognisedEndpoints: lambda note: (
        f"No endpoints were recognised. Only the routes of {', '.join(note.frameworks)} are; "
        "the project may declare routes in another way."
    ),
    diagnostics.RecognisedEndpointsOnly: lambda note: (
        f"Endpoints cover only the routes of {', '.join(note.frameworks)}."
    ),
    diagnostics.UnmatchedFilter: _format_unmatched_filter,
    diagnostics.UnmatchedGroupCount: lambda _: "No group has that `count`.",
    diagnostics.EmptyPreset: lambda note: (
        f"The {note.role} preset selects nothing in this project. It recognises only the APIs that it lists; "
        "lessmore.toml can add others."
    ),
    diagnostics.EmptyFlowSelector: lambda note: (
        f"The {note.role} selects nothing. "
        + _format_cause(note.cause, "What it names has no such argument, or takes no value.")
    ),
    diagnostics.IneffectiveNegation: lambda note: (
        f"The negated `{note.filter_name}` excludes nothing. {_format_cause(note.cause)}".rstrip()
    ),
    diagnostics.UnresolvedReceivers: lambda note: (
        f"{note.call_count} more calls of that name are on a receiver whose type is unresolved, and were "
        'left out. To see them, ask with the simple name and "receiver": "?".'
    ),
    diagnostics.GuessedCalls: lambda note: (
        f"{note.call_count} of the calls followed are linked by name and arity alone (`modifiers`: guessed)."
    ),
    diagnostics.LimitedFlows: lambda _: (
        "Flows through long chains of shared fields were not followed, so the result may be incomplete "
        "(see Limits in docs/flows.md)."
    ),
    diagnostics.ClearedByConfiguration: _format_cleared_by_configuration,
    diagnostics.SinksReached: lambda note: (
        f"{note.reached_count} of {note.sink_count} sinks are reached; each row shows one source "
        f"(`report`: pairs gives all). {note.sink_count - note.reached_count} are cleared "
        "(`report`: cleared lists them)."
    ),
    diagnostics.SinksChecked: lambda note: (
        f"{_format_count(note.sink_count, 'sink was', 'sinks were')} checked."
    ),
    diagnostics.NoFlows: lambda note: (
        f"{note.source_count} sources and {note.sink_count} sinks, and no flow between them: "
        f"all {note.sink_count} sinks are cleared."
    ),
    diagnostics.MoreRows: lambda note: (
        f"Rows {note.first_row} to {note.last_row} of {note.total}. For more, pass next_cursor as `cursor`."
    ),
    diagnostics.ElidedValues: lambda note: (
        f"Elided to fit {note.max_characters:,} characters (indexes from 0): {_format_names(note.slices)}. "
        "Narrow the query, or run it with `lessmore query`, which elides nothing."
    ),
    diagnostics.TruncatedSource: _format_truncated_source,
    diagnostics.GraphBuilding: lambda _: "Call open_project again to wait.",
}
