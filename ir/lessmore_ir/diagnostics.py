"""Diagnostics: what limits a result, as values with a code and fields. `lessmore_mcp` formats their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, dataclass_transform

type Severity = Literal["incomplete", "warning", "info"]
"""`incomplete`: source code was not analysed. `warning`: rows may be missing or false. `info`: neither."""

_CLASSES_BY_CODE: dict[str, type[Diagnostic]] = {}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True)
class Diagnostic:
    """Each subclass is a frozen dataclass. Fields are JSON values, except `cause`, a nested diagnostic."""

    code: ClassVar[str] = "unknown"
    severity: ClassVar[Severity] = "warning"

    def __init_subclass__(cls, code: str, severity: Severity = "warning") -> None:
        cls.code, cls.severity = code, severity
        _CLASSES_BY_CODE[code] = dataclass(frozen=True)(cls)

    def to_json(self) -> dict[str, Any]:
        data = {"code": self.code, **vars(self)}
        if data.get("cause"):
            data["cause"] = data["cause"].to_json()
        return data

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Diagnostic:
        """Tolerates a newer server: an unknown code yields the base class, and unknown fields are ignored."""
        subclass = _CLASSES_BY_CODE.get(data["code"], Diagnostic)
        values = {item.name: data[item.name] for item in fields(subclass) if item.name in data}
        if values.get("cause"):
            values["cause"] = Diagnostic.from_json(values["cause"])
        return subclass(**values)


# Diagnostics of a project. `open_project` reports them, and query results summarise them.


class UnparsedFiles(Diagnostic, code="unparsed_files", severity="incomplete"):
    files: Sequence[str]


class SymlinkedFiles(Diagnostic, code="symlinked_files", severity="incomplete"):
    """Links to files or directories outside the project."""

    files: Sequence[str]


class UnreadableFiles(Diagnostic, code="unreadable_files", severity="incomplete"):
    files: Sequence[str]


class OversizedFiles(Diagnostic, code="oversized_files", severity="incomplete"):
    files: Sequence[str]
    max_bytes: int


class UnsupportedLanguages(Diagnostic, code="unsupported_languages", severity="incomplete"):
    file_counts: Mapping[str, int]


class UnselectedLanguages(Diagnostic, code="unselected_languages"):
    """Supported languages other than that of the graph."""

    file_counts: Mapping[str, int]


class GitignoredFiles(Diagnostic, code="gitignored_files"):
    """Source files that match `.gitignore`, where no git index says whether they are tracked."""

    file_count: int


class ExcludedFiles(Diagnostic, code="excluded_files"):
    """Source files that match `exclude` in the configuration."""

    file_count: int


class AssumedEncoding(Diagnostic, code="assumed_encoding"):
    files: Sequence[str]
    encoding: str


class OversizedMethods(Diagnostic, code="oversized_methods"):
    """Methods without data dependence edges, which only raw CPGQL reads."""

    methods: Sequence[str]


# Diagnostics of one result.


class IncompleteCoverage(Diagnostic, code="incomplete_coverage"):
    """Files that were not fully analysed and may affect this result."""

    file_count: int
    files: Sequence[str] = ()
    """Their paths, if the query narrows them down to a few."""
    other_language_file_count: int = 0


class NoElements(Diagnostic, code="no_elements"):
    """The graph has no element of the query type."""

    query_type: str
    is_prebuilt_graph: bool = False
    """If true, the graph's frontend may represent such elements in a way that is not recognised."""


class NoRecognisedEndpoints(Diagnostic, code="no_recognised_endpoints"):
    frameworks: Sequence[str]
    """The frameworks whose routes would have been recognised."""


class RecognisedEndpointsOnly(Diagnostic, code="recognised_endpoints_only"):
    """The project has recognised endpoints, and may have others in another framework."""

    frameworks: Sequence[str]


class UnmatchedFilter(Diagnostic, code="unmatched_filter"):
    """The first filter of a selector that leaves no element."""

    query_type: str
    candidate_count: int
    passed_filters: Sequence[str]
    failing_filter: str
    negated: bool
    patterns: Sequence[str] = ()
    regex_suggestion: str | None = None
    candidate_values: Sequence[str] = ()
    """All values of the field among the candidates, if there are few."""
    nearest_values: Sequence[str] = ()
    counts_by_query_type: Mapping[str, int] = field(default_factory=dict)
    """Matches of the same name among other query types."""
    cause: Diagnostic | None = None
    """Why the target of a relation is empty."""


class UnmatchedGroupCount(Diagnostic, code="unmatched_group_count"):
    pass


class EmptyPreset(Diagnostic, code="empty_preset"):
    role: str
    """`source` or `sink`."""


class EmptyFlowSelector(Diagnostic, code="empty_flow_selector"):
    role: str
    """`source`, `sink`, `barrier` or `through`."""
    cause: Diagnostic | None


class IneffectiveNegation(Diagnostic, code="ineffective_negation"):
    filter_name: str
    cause: Diagnostic | None


class UnresolvedReceivers(Diagnostic, code="unresolved_receivers"):
    call_count: int


class GuessedCalls(Diagnostic, code="guessed_calls"):
    call_count: int


class LimitedFlows(Diagnostic, code="limited_flows"):
    """The solver's limit on chains of shared fields stopped some taint."""


class ClearedByConfiguration(Diagnostic, code="cleared_by_configuration"):
    """Results that configured sanitisers and guards remove: sinks of a flow query, otherwise elements."""

    count: int | None
    """None if counting them timed out."""


class SinksReached(Diagnostic, code="sinks_reached", severity="info"):
    reached_count: int
    sink_count: int


class SinksChecked(Diagnostic, code="sinks_checked", severity="info"):
    sink_count: int


class NoFlows(Diagnostic, code="no_flows", severity="info"):
    source_count: int
    sink_count: int


class MoreRows(Diagnostic, code="more_rows", severity="info"):
    first_row: int
    last_row: int
    total: int


class ElidedValues(Diagnostic, code="elided_values"):
    """Lists, objects and strings that were shortened to fit the size limit of a result."""

    slices: Sequence[str]
    """The omitted items or characters, such as `rows[0].path[40:960]`."""
    max_characters: int


class TruncatedSource(Diagnostic, code="truncated_source", severity="info"):
    file: str
    next_line: int
    omitted_method_count: int


class GraphBuilding(Diagnostic, code="graph_building", severity="info"):
    pass
