"""Compares the sinks that an engine reports with a benchmark's labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lessmore_benchmark.flows.benchmarks import Case


class Sink(NamedTuple):
    preset: str
    file: str
    line: int | None


@dataclass(frozen=True)
class Score:
    vulnerable_count: int
    safe_count: int
    false_negatives: Sequence[Case]
    false_positives: Sequence[Case]

    @property
    def true_positive_count(self) -> int:
        return self.vulnerable_count - len(self.false_negatives)

    @property
    def recall(self) -> float | None:
        return self.true_positive_count / self.vulnerable_count if self.vulnerable_count else None

    @property
    def youden_index(self) -> float | None:
        """Recall minus the false positive rate: 1 is perfect, and reporting all or nothing scores 0."""
        if self.recall is None or not self.safe_count:
            return None
        return self.recall - len(self.false_positives) / self.safe_count


def compute_score(cases: Sequence[Case], reached_sinks: Iterable[Sink]) -> Score:
    locations = {location for sink in reached_sinks for location in (sink, sink._replace(line=None))}
    reported_cases = {
        case
        for case in cases
        if any(Sink(preset, case.file, case.line) in locations for preset in case.presets)
    }
    vulnerable_cases = [case for case in cases if case.is_vulnerable]
    safe_cases = [case for case in cases if not case.is_vulnerable]
    return Score(
        vulnerable_count=len(vulnerable_cases),
        safe_count=len(safe_cases),
        false_negatives=[case for case in vulnerable_cases if case not in reported_cases],
        false_positives=[case for case in safe_cases if case in reported_cases],
    )
