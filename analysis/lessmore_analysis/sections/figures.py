"""The paper's Figures 3 to 5. The bars are horizontal, so that a model name of any length fits."""

from collections.abc import Sequence
from math import ceil, floor, log10

from lessmore_analysis import paper
from lessmore_analysis.document import Figure, Mark, Number
from lessmore_analysis.setups import Setup, interleave_with_paper
from lessmore_analysis.statistics import Estimate, FiveNumberSummary, summarise_distribution

_RATE_TICKS = [Number(step / 4, f"{step * 25}%") for step in range(5)]


def build_result_match_figure(setups: Sequence[Setup]) -> Figure:
    groups = interleave_with_paper(
        setups,
        lambda setup: [
            _build_bar(cell.architecture, name, rate)
            for name, cell in setup.cells.items()
            if (rate := cell.estimate_rate("result_match"))
        ],
        lambda model: [_build_bar(name, name, result.result_match) for name, result in model.results.items()],
    )
    note = "Whiskers and brackets are 95% intervals, clustered by task. The paper gives none."
    return Figure("result-match", "Figure 3. Result match by architecture", note, _RATE_TICKS, groups)


def build_execution_figure(setups: Sequence[Setup]) -> Figure:
    metrics = {"execution_success": "executed", "result_match": "matched"}

    def build_marks(setup: Setup) -> list[Mark]:
        return [
            _build_bar(cell.architecture, f"{name} {label}", rate, is_secondary=label == "executed")
            for name, cell in setup.cells.items()
            for metric, label in metrics.items()
            if cell.architecture != "A3" and (rate := cell.estimate_rate(metric))
        ]

    def build_paper_marks(model: paper.Model) -> list[Mark]:
        return [
            _build_bar(name, f"{name} {label}", getattr(result, metric), is_secondary=label == "executed")
            for name, result in model.results.items()
            for metric, label in metrics.items()
            if name != "A3"
        ]

    return Figure(
        "execution",
        "Figure 4. Execution success against result match",
        "A query can execute and still be wrong. A3 is omitted: its execution success means any answer.",
        _RATE_TICKS,
        interleave_with_paper(setups, build_marks, build_paper_marks),
    )


def build_tokens_figure(setups: Sequence[Setup]) -> Figure:
    """The axis is logarithmic, so that one large trial does not flatten the other boxes."""
    groups = interleave_with_paper(
        setups,
        lambda setup: [
            _build_box(cell.architecture, name, summarise_distribution(counts))
            for name, cell in setup.cells.items()
            if (counts := [trial.total_tokens for trial in cell.finished_trials if trial.total_tokens > 0])
        ],
        lambda model: [
            _build_box(name, name, result.tokens) for name, result in model.results.items() if result.tokens
        ],
    )
    marks = [mark for group in groups for mark in group.rows]
    values = [value for mark in marks if isinstance(mark.data, FiveNumberSummary) for value in mark.data]
    exponents = range(floor(log10(min(values))), ceil(log10(max(values))) + 1)
    return Figure(
        "tokens",
        "Figure 5. Tokens for one trial",
        "Quartiles, median and range on a logarithmic axis, of the trials whose provider counted tokens. "
        "Of its A1 and A2 the paper says only that they stay below 2,000.",
        [Number(10**exponent, f"{10**exponent:,}") for exponent in exponents],
        groups,
        is_logarithmic=True,
    )


def _build_bar(architecture: str, label: str, rate: float | Estimate, is_secondary: bool = False) -> Mark:
    text = (
        f"{rate.value:.1%} [{rate.low:.0%}, {rate.high:.0%}]" if isinstance(rate, Estimate) else f"{rate:.1%}"
    )
    return Mark(architecture, label, rate, text, is_secondary)


def _build_box(architecture: str, label: str, summary: FiveNumberSummary) -> Mark:
    text = f"{summary.median:,.0f} ({summary.minimum:,.0f} to {summary.maximum:,.0f})"
    return Mark(architecture, label, summary, text)
