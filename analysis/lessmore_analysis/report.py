"""The sections of a report, and their order."""

from collections.abc import Callable, Sequence

from lessmore_analysis.document import Figure, Report, Table
from lessmore_analysis.errors import ReportError
from lessmore_analysis.observations import Observation
from lessmore_analysis.sections import comparisons, figures, findings, tables
from lessmore_analysis.setups import Setup, group_into_setups

_SECTION_BUILDERS: Sequence[Callable[[Sequence[Setup]], Table | Figure]] = (
    tables.build_results_table,
    findings.build_findings_table,
    figures.build_result_match_figure,
    figures.build_execution_figure,
    comparisons.build_paired_tests_table,
    tables.build_tiers_table,
    tables.build_tasks_table,
    comparisons.build_coverage_table,
    figures.build_tokens_figure,
    tables.build_costs_table,
    tables.build_outcomes_table,
    tables.build_failures_table,
    tables.build_errors_table,
    tables.build_settings_table,
)
_INTRODUCTION = [
    "A1 writes CPGQL. A2 writes a structured query, and A2c does so with constrained decoding. "
    "A3 calls tools in a loop.",
    "Figures labelled as the paper's are from “Less Is More” (arXiv 2604.21746), and were not measured here. "
    "Lessmore's tasks are a model-written reconstruction of the paper's, so scores do not compare directly.",
]


def build_report(trials: Sequence[Observation]) -> Report:
    if not trials:
        raise ReportError("There are no trials to report. `lessmore-eval run` writes them.")
    setups = group_into_setups(trials)
    blocks = [build_section(setups) for build_section in _SECTION_BUILDERS]
    return Report(
        "Lessmore: results of the experiment",
        [_build_summary(trials, setups), *_INTRODUCTION],
        [block for block in blocks if block.groups],
    )


def _build_summary(trials: Sequence[Observation], setups: Sequence[Setup]) -> str:
    summary = f"Trials: {len(trials):,}. Tasks: {len({(trial.suite, trial.task) for trial in trials}):,}."
    if unfinished_count := sum(not trial.is_finished for trial in trials):
        summary += f" Infrastructure failures, which count in no rate: {unfinished_count:,}."
    if any(len({frozenset(cell.matches_by_task) for cell in setup.cells.values()}) > 1 for setup in setups):
        summary += " The architectures finished different sets of tasks: compare them by the paired tests."
    if any(name != cell.architecture for setup in setups for name, cell in setup.cells.items()):
        summary += " An architecture that ran with different prompts or tool modes has a row for each."
    return summary
