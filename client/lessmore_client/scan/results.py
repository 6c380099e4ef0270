"""The result of a scan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import Field

from lessmore_client.connection.sources import SourceFiles
from lessmore_client.rendering.tables import Row
from lessmore_client.saved_queries import SavedQuery
from lessmore_ir.formats.config import Severity

type BaselineState = Literal["new", "updated", "unchanged"]
"""SARIF's terms. A finding is `updated` if its sink is in the baseline and one of its sources is not."""

NO_INPUT = "no_input"
"""The code of the gap for sinks without any recognised source."""


class Check(SavedQuery):
    """A saved query, or the flow query of a preset."""

    severity: Severity
    description: str | None = None
    is_preset_flow: bool = Field(default=False, exclude=True)


@dataclass(frozen=True)
class Finding:
    check: Check
    language: str
    row: Row
    """The sink, or the row of a query that is not a flow query."""
    flows: Sequence[Row] = ()
    """A `source` and a `path` for each source that reaches the sink: shortest first, and empty paths last."""
    related: Sequence[Finding] = ()
    """The other sinks of the same flaw."""
    baseline_state: BaselineState | None = None
    suppression_reason: str | None = None


class Gap(NamedTuple):
    """A reason why the scan may have missed findings."""

    code: str
    message: str
    files: Sequence[str] = ()


@dataclass
class Scan:
    project: str
    configuration_path: str | None = None
    languages: list[str] = field(default_factory=list)
    library_languages: list[str] = field(default_factory=list)
    """The languages whose public API counted as input."""
    checks: dict[str, Check] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    suppressed: list[Finding] = field(default_factory=list)
    unparsed: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    excluded_file_count: int = 0
    cleared_counts: dict[str, int | None] = field(default_factory=dict)
    """By check, the results that configured sanitisers and guards removed. None if counting timed out."""
    source_files: SourceFiles = field(default_factory=dict)

    @property
    def complete(self) -> bool:
        return not self.gaps and not self.failures

    @property
    def configuration_summary(self) -> Mapping[str, object]:
        return {
            "path": self.configuration_path,
            "excluded_files": self.excluded_file_count,
            "cleared": self.cleared_counts,
        }

    def add_note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def add_gap(self, gap: Gap) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)
