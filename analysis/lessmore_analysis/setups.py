"""Groups observations into the cells that a report compares."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from lessmore_analysis import paper
from lessmore_analysis.document import Group
from lessmore_analysis.observations import Observation
from lessmore_analysis.statistics import Estimate, Proportion, estimate_clustered_rate


@dataclass(frozen=True)
class Cell:
    """The trials of one architecture in one setup. A `metric` is the name of an `Observation` attribute."""

    architecture: str
    trials: list[Observation]

    @cached_property
    def finished_trials(self) -> list[Observation]:
        return [trial for trial in self.trials if trial.is_finished]

    @cached_property
    def matches_by_task(self) -> dict[str, Proportion]:
        return self._count_successes("result_match")

    def estimate_rate(self, metric: str) -> Estimate | None:
        proportions = list(self._count_successes(metric).values())
        return estimate_clustered_rate(proportions) if proportions else None

    def compute_mean(self, metric: str) -> float | None:
        values = [getattr(trial, metric) or 0 for trial in self.finished_trials]
        return fmean(values) if values else None

    def compute_task_means(self, metric: str = "result_match") -> dict[str, float]:
        return {task: fmean(values) for task, values in self._group_by_task(metric).items()}

    def _count_successes(self, metric: str) -> dict[str, Proportion]:
        return {
            task: Proportion(sum(values), len(values)) for task, values in self._group_by_task(metric).items()
        }

    def _group_by_task(self, metric: str) -> dict[str, list[int]]:
        values_by_task = defaultdict(list)
        for trial in self.finished_trials:
            values_by_task[trial.task].append(getattr(trial, metric) or 0)
        return values_by_task


class SetupKey(NamedTuple):
    model: str
    suite: str
    temperature: float
    variant: str
    condition: str


@dataclass(frozen=True)
class Setup:
    """The trials that differ only in architecture, task and seed. No rate mixes setups."""

    key: SetupKey
    label: str
    cells: dict[str, Cell]
    """By architecture. If one ran with several prompts or tool modes, those follow its name."""

    @cached_property
    def tier_by_task(self) -> dict[str, str]:
        """Ordered by tier, then by task."""
        tiers = {trial.task: trial.tier for cell in self.cells.values() for trial in cell.trials}
        tier_order = sort_tiers(tiers.values())
        return dict(sorted(tiers.items(), key=lambda item: (tier_order.index(item[1]), item[0])))


def group_into_setups(trials: Sequence[Observation]) -> list[Setup]:
    get_key_values = attrgetter(*SetupKey._fields)
    trials_by_key = defaultdict(list)
    for trial in trials:
        trials_by_key[SetupKey(*get_key_values(trial))].append(trial)
    has_several_suites = len({key.suite for key in trials_by_key}) > 1
    return [
        Setup(key, _format_label(key, has_several_suites), _group_into_cells(trials_by_key[key]))
        for key in sorted(trials_by_key, key=lambda key: (key[:-1], key.condition != "paper", key.condition))
    ]


def sort_tiers(tiers: Iterable[str]) -> list[str]:
    """The paper's three tiers, then any others."""
    return list(dict.fromkeys([*paper.TIERS.values(), *sorted(tiers)]))


def subtract_by_task(minuends: dict[str, float], subtrahends: dict[str, float]) -> dict[str, float]:
    """Covers only the tasks that both have."""
    return {task: value - subtrahends[task] for task, value in minuends.items() if task in subtrahends}


def interleave_with_paper[Row](
    setups: Sequence[Setup],
    build_rows: Callable[[Setup], list[Row]],
    build_paper_rows: Callable[[paper.Model], list[Row]],
) -> list[Group[Row]]:
    """Returns a group for each setup. Each of the paper's models follows its runs, or else comes last."""

    def find_position(model: paper.Model) -> int:
        indexes = (
            index for index, setup in enumerate(setups) if model.name.lower() in setup.key.model.lower()
        )
        return max(indexes, default=len(setups))

    positioned_groups = [
        *((index, Group(setup.label, build_rows(setup))) for index, setup in enumerate(setups)),
        *(
            (find_position(model), Group(model.label, build_paper_rows(model), True))
            for model in paper.MODELS
        ),
    ]
    return [group for _, group in sorted(positioned_groups, key=lambda pair: pair[0]) if group.rows]


def _format_label(key: SetupKey, with_suite: bool) -> str:
    parts = [
        key.model,
        f"{key.condition} condition",
        f"{key.suite} suite" if with_suite else "",
        f"temperature {key.temperature:g}" if key.temperature else "",
        key.variant,
    ]
    return ", ".join(filter(None, parts))


def _group_into_cells(trials: Sequence[Observation]) -> dict[str, Cell]:
    prompts_by_architecture = defaultdict(set)
    for trial in trials:
        if trial.is_finished:
            prompts_by_architecture[trial.architecture].add(_identify_prompts(trial))
    cells: dict[str, Cell] = {}
    for trial in trials:
        name, prompts = trial.architecture, prompts_by_architecture[trial.architecture]
        if len(prompts) > 1:
            name += f" {_identify_prompts(trial) if _identify_prompts(trial) in prompts else min(prompts)}"
        cells.setdefault(name, Cell(trial.architecture, [])).trials.append(trial)
    return dict(sorted(cells.items()))


def _identify_prompts(trial: Observation) -> str:
    return f"{trial.prompt_hash[:6]} {trial.tool_mode}".strip()
