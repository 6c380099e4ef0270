"""A verdict on each of the paper's seven findings (its section 3.4), for each setup."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from lessmore_analysis.document import Group, Table, Value
from lessmore_analysis.sections.comparisons import count_solved_tasks, format_p_value
from lessmore_analysis.setups import Cell, Setup, subtract_by_task
from lessmore_analysis.statistics import compute_sign_test, count_signs

_SIGNIFICANCE_LEVEL = 0.05
_PARAMETER_COUNT = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", re.IGNORECASE)
_UNITS = {"result_match": (100, "points"), "total_tokens": (1, "tokens"), "latency": (1, "s")}


class Verdict(StrEnum):
    SUPPORTED = "supported"
    CONSISTENT = "consistent"
    UNSUPPORTED = "unsupported"
    CONTRADICTED = "contradicted"
    UNTESTED = "untested"


class _Contrast(NamedTuple):
    """Differences by task, whose mean the finding claims to be positive."""

    label: str
    differences: dict[str, float]
    metric: str = "result_match"


type _Judgement = tuple[Verdict, str]


def build_findings_table(setups: Sequence[Setup]) -> Table:
    return Table(
        "findings",
        "The paper's seven findings",
        "Supported: each difference has the paper's sign, with p < 0.05 in a sign test over tasks "
        "(uncorrected). Consistent: it has that sign, but is not significant or has no test. Unsupported: it "
        "lacks that sign. Contradicted: the opposite is significant, or there is a counterexample.",
        ["Finding", "Verdict", "Evidence"],
        [Group(setup.label, _build_rows(setup, setups)) for setup in setups],
    )


def _build_rows(setup: Setup, setups: Sequence[Setup]) -> list[list[Value]]:
    def compare(name: str, baseline: str, metric: str = "result_match") -> _Contrast:
        return _Contrast(f"{name} vs {baseline}", _subtract_cells(setup, name, baseline, metric), metric)

    findings: list[tuple[str, tuple[str, ...], Callable[[], _Judgement]]] = [
        ("A2 beats A1", ("A1", "A2"), lambda: _judge_contrasts(compare("A2", "A1"))),
        ("A2 gains more if large", ("A1", "A2"), lambda: _judge_model_size(setup, setups)),
        (
            "A3 is worst and slower",
            ("A1", "A2", "A3"),
            lambda: _judge_contrasts(
                compare("A1", "A3"), compare("A2", "A3"), compare("A3", "A2", "latency")
            ),
        ),
        (
            "More tokens do not help",
            ("A2", "A3"),
            lambda: _judge_contrasts(compare("A3", "A2", "total_tokens"), compare("A2", "A3")),
        ),
        ("Tier difficulty varies", (), lambda: _judge_tier_order(setup)),
        (
            "A3 adds no solved task",
            ("A2", "A3"),
            lambda: _judge_coverage(setup.cells["A2"], setup.cells["A3"]),
        ),
        ("Exact match understates", ("A1",), lambda: _judge_exact_match(setup.cells["A1"])),
    ]
    rows: list[list[Value]] = []
    for number, (claim, architectures, judge) in enumerate(findings, 1):
        missing = [name for name in architectures if name not in setup.cells]
        verdict, evidence = (Verdict.UNTESTED, f"Needs {', '.join(missing)}.") if missing else judge()
        rows.append([f"{number}. {claim}", str(verdict), evidence])
    return rows


def _subtract_cells(setup: Setup, name: str, baseline: str, metric: str = "result_match") -> dict[str, float]:
    return subtract_by_task(*(setup.cells[key].compute_task_means(metric) for key in (name, baseline)))


def _judge_contrasts(*contrasts: _Contrast) -> _Judgement:
    if not all(contrast.differences for contrast in contrasts):
        return Verdict.UNTESTED, "Needs tasks that both sides finished."
    verdicts, evidence = [], []
    for label, differences, metric in contrasts:
        mean = round(fmean(differences.values()), 9)
        positive_count, negative_count = count_signs([round(value, 9) for value in differences.values()])
        p_value = compute_sign_test(positive_count, negative_count)
        is_significant = p_value < _SIGNIFICANCE_LEVEL
        if is_significant and negative_count > positive_count:
            verdicts.append(Verdict.CONTRADICTED)
        elif mean <= 0:
            verdicts.append(Verdict.UNSUPPORTED)
        else:
            verdicts.append(Verdict.SUPPORTED if is_significant else Verdict.CONSISTENT)
        factor, unit = _UNITS[metric]
        evidence.append(f"{label}: {factor * mean:+,.1f} {unit} (p {format_p_value(p_value).text}).")
    return max(verdicts, key=list(Verdict).index), " ".join(evidence)


def _judge_model_size(setup: Setup, setups: Sequence[Setup]) -> _Judgement:
    """Compares A2's gain over A1 with its gain on the smallest model of an otherwise equal setup."""
    size = _parse_parameter_count(setup.key.model)
    smaller_setups = [
        other
        for other in setups
        if other.key._replace(model=setup.key.model) == setup.key
        and other.cells.keys() >= {"A1", "A2"}
        and 0 < _parse_parameter_count(other.key.model) < size
    ]
    if not smaller_setups:
        return Verdict.UNTESTED, "Needs a smaller model, and sizes such as 7B in the model names."
    smallest = min(smaller_setups, key=lambda other: _parse_parameter_count(other.key.model))
    differences = subtract_by_task(_subtract_cells(setup, "A2", "A1"), _subtract_cells(smallest, "A2", "A1"))
    return _judge_contrasts(_Contrast(f"Gain vs that of {smallest.key.model}", differences))


def _parse_parameter_count(model_name: str) -> float:
    """Returns 0 if the name states none."""
    match = _PARAMETER_COUNT.search(model_name)
    return float(match[1]) * (1e9 if match[2].lower() == "b" else 1e6) if match else 0


def _judge_tier_order(setup: Setup) -> _Judgement:
    rates = {name: _compute_tier_rates(setup, cell) for name, cell in setup.cells.items()}
    rates = {name: tier_rates for name, tier_rates in rates.items() if len(tier_rates) > 1}
    if len(rates) < 2:
        return Verdict.UNTESTED, "Needs two architectures and two tiers."
    for (first, first_rates), (second, second_rates) in permutations(rates.items(), 2):
        for easier, harder in permutations(sorted(first_rates.keys() & second_rates.keys()), 2):
            if first_rates[easier] > first_rates[harder] and second_rates[easier] < second_rates[harder]:
                return (
                    Verdict.CONSISTENT,
                    f"{first} does better on {easier} than on {harder}; {second} worse.",
                )
    return Verdict.UNSUPPORTED, "No two architectures order two tiers in opposite ways."


def _compute_tier_rates(setup: Setup, cell: Cell) -> dict[str, float]:
    rates_by_tier: dict[str, list[float]] = {}
    for task, rate in cell.compute_task_means().items():
        rates_by_tier.setdefault(setup.tier_by_task[task], []).append(rate)
    return {tier: round(fmean(rates), 9) for tier, rates in rates_by_tier.items()}


def _judge_coverage(structured: Cell, agentic: Cell) -> _Judgement:
    if not (counts := count_solved_tasks(structured, agentic)):
        return Verdict.UNTESTED, "Needs tasks that both sides finished."
    verdict = Verdict.CONTRADICTED if counts[False, True] else Verdict.CONSISTENT
    return verdict, f"Tasks that only A3 solved: {counts[False, True]}. Only A2: {counts[True, False]}."


def _judge_exact_match(direct: Cell) -> _Judgement:
    differences = subtract_by_task(direct.compute_task_means(), direct.compute_task_means("exact_match"))
    return _judge_contrasts(_Contrast("A1's result match vs exact match", differences))
