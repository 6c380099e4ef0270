"""Compares pairs of cells, on the tasks that both finished."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from lessmore_analysis import paper
from lessmore_analysis.document import Group, Number, Table, Value, format_number
from lessmore_analysis.setups import Cell, Setup, interleave_with_paper, subtract_by_task
from lessmore_analysis.statistics import (
    apply_holm_correction,
    compute_sign_test,
    count_signs,
    estimate_paired_difference,
)


def build_coverage_table(setups: Sequence[Setup]) -> Table:
    def build_rows(setup: Setup) -> list[list[Value]]:
        return [
            _build_overlap_row(
                first,
                second,
                counts[True, True],
                counts[True, False],
                counts[False, True],
                counts[False, False],
            )
            for first, second in combinations(setup.cells, 2)
            if (counts := count_solved_tasks(setup.cells[first], setup.cells[second]))
        ]

    def build_paper_rows(model: paper.Model) -> list[list[Value]]:
        if model.solved_by_a2 is None or model.solved_by_a3 is None:
            return []
        only_a2, neither = model.solved_by_a2 - model.solved_by_a3, paper.TASK_COUNT - model.solved_by_a2
        return [_build_overlap_row("A2", "A3", model.solved_by_a3, only_a2, 0, neither)]

    return Table(
        "coverage",
        "Coverage: does one architecture solve tasks that another cannot?",
        "Counts of tasks. A task is solved if any seed matched; ⊂ marks a strict subset.",
        ["First", "Second", "Both", "Only first", "Only second", "Neither", "Solved sets"],
        interleave_with_paper(setups, build_rows, build_paper_rows),
    )


def build_paired_tests_table(setups: Sequence[Setup]) -> Table:
    tests = [
        (setup, name, list(by_task.values()))
        for setup in setups
        for name, cell, baseline in _list_contrasts(setup, setups)
        if (by_task := subtract_by_task(cell.compute_task_means(), baseline.compute_task_means()))
    ]
    p_values = [compute_sign_test(*count_signs(differences)) for _, _, differences in tests]
    rows_by_label: dict[str, list[list[Value]]] = {}
    for (setup, name, differences), *p_pair in zip(
        tests, p_values, apply_holm_correction(p_values), strict=True
    ):
        gain = (
            Number(100 * value, f"{100 * value:+.1f}") for value in estimate_paired_difference(differences)
        )
        counts = map(format_number, (len(differences), *count_signs(differences)))
        rows_by_label.setdefault(setup.label, []).append([name, *gain, *counts, *map(format_p_value, p_pair)])
    return Table(
        "tests",
        "Paired tests",
        "The gain in result match, in percentage points, with its 95% interval, and the tasks won and lost. "
        "p is an exact sign test over tasks; Holm corrects it for all the tests of this table.",
        ["Contrast", "Gain", "Low", "High", "Tasks", "Won", "Lost", "p", "Holm"],
        [Group(label, rows) for label, rows in rows_by_label.items()],
    )


def count_solved_tasks(first: Cell, second: Cell) -> Counter[tuple[bool, bool]]:
    """Counts the tasks by whether `first` and `second` solved them with any seed."""
    return Counter(
        (matches.successes > 0, second.matches_by_task[task].successes > 0)
        for task, matches in first.matches_by_task.items()
        if task in second.matches_by_task
    )


def format_p_value(value: float) -> Number:
    return Number(value, "<0.001" if value < 0.001 else f"{value:.3f}")


def _list_contrasts(setup: Setup, setups: Sequence[Setup]) -> Iterator[tuple[str, Cell, Cell]]:
    """Each pair of architectures, then each against itself unassisted, and with the default parameters."""
    for baseline_name, name in combinations(setup.cells, 2):
        yield f"{name} vs {baseline_name}", setup.cells[name], setup.cells[baseline_name]
    baseline_labels = {
        setup.key._replace(condition="paper"): "unassisted",
        setup.key._replace(temperature=0, variant=""): "defaults",
    }
    for baseline in setups:
        if baseline is not setup and (label := baseline_labels.get(baseline.key)):
            for name in sorted(setup.cells.keys() & baseline.cells.keys()):
                yield f"{name} vs {label}", setup.cells[name], baseline.cells[name]


def _build_overlap_row(
    first: str, second: str, both: int, only_first: int, only_second: int, neither: int
) -> list[Value]:
    relation = {
        (False, False): "the same",
        (False, True): f"{first} ⊂ {second}",
        (True, False): f"{second} ⊂ {first}",
        (True, True): "each adds",
    }[only_first > 0, only_second > 0]
    return [first, second, *map(format_number, (both, only_first, only_second, neither)), relation]
