"""The paper's Tables 1 to 3, and the costs, outcomes, failures and settings of each cell."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from lessmore_analysis import paper
from lessmore_analysis.document import Group, Number, Table, Value, format_number, format_percentage
from lessmore_analysis.observations import OUTCOMES
from lessmore_analysis.setups import Cell, Setup, interleave_with_paper, sort_tiers
from lessmore_analysis.statistics import Proportion, pool_proportions

_MAX_ERRORS = 5
_MAX_ERROR_CHARACTERS = 160


def build_results_table(setups: Sequence[Setup]) -> Table:
    def build_row(name: str, cell: Cell) -> list[Value]:
        return [
            name,
            format_number(len(cell.finished_trials)),
            *map(format_percentage, cell.estimate_rate("result_match") or [None] * 3),
            format_percentage(cell.compute_mean("execution_success")),
            None if cell.architecture == "A3" else format_percentage(cell.compute_mean("exact_match")),
            format_percentage(cell.compute_mean("relaxed_match")),
            format_number(cell.compute_mean("f1"), 2),
        ]

    def build_paper_row(name: str, result: paper.Result) -> list[Value]:
        rates = (
            result.result_match,
            None,
            None,
            result.execution_success,
            result.exact_match,
            result.relaxed_match,
        )
        return [name, format_number(paper.TRIALS_PER_CELL), *map(format_percentage, rates), None]

    return Table(
        "results",
        "Table 1. Result match and execution success",
        "Rates in per cent. Low and High bound the 95% interval of the result match, clustered by task. "
        "For A3, Executed means only that the agent gave an answer.",
        ["Arch.", "Trials", "Match", "Low", "High", "Executed", "Exact", "Relaxed", "F1"],
        interleave_with_paper(
            setups,
            lambda setup: [build_row(*item) for item in setup.cells.items()],
            lambda model: [build_paper_row(*item) for item in model.results.items()],
        ),
    )


def build_tiers_table(setups: Sequence[Setup]) -> Table:
    tiers = sort_tiers(tier for setup in setups for tier in setup.tier_by_task.values())

    def build_row(
        name: str, matches: Mapping[str, Proportion], tier_by_task: Mapping[str, str]
    ) -> list[Value]:
        totals = [
            pool_proportions(matches[task] for task in matches if tier_by_task[task] == tier)
            for tier in tiers
        ]
        return [name, *map(_format_proportion, [*totals, pool_proportions(totals)])]

    return Table(
        "tiers",
        "Table 2. Result match by tier",
        "Per cent, and matches out of trials.",
        ["Arch.", *(tier.replace("_", " ").capitalize() for tier in tiers), "All"],
        interleave_with_paper(
            setups,
            lambda setup: [
                build_row(name, cell.matches_by_task, setup.tier_by_task)
                for name, cell in setup.cells.items()
            ],
            lambda model: [
                build_row(name, matches, {task: paper.TIERS[task[0]] for task in matches})
                for name, matches in model.tasks.items()
            ],
        ),
    )


def build_tasks_table(setups: Sequence[Setup]) -> Table:
    names = sorted({"A1", "A2", "A3"}.union(*(setup.cells for setup in setups)))

    def build_rows(
        tasks: Sequence[str], matches: Mapping[str, Mapping[str, Proportion]]
    ) -> list[list[Value]]:
        return [
            [task, *(_format_symbol(matches.get(name, {}).get(task)) for name in names)] for task in tasks
        ]

    return Table(
        "tasks",
        "Table 3. Result match by task",
        "✓ every seed matched, • some did, — none did; a blank has no finished trial. "
        "The paper's tasks differ from Lessmore's of the same id.",
        ["Task", *names],
        interleave_with_paper(
            setups,
            lambda setup: build_rows(
                list(setup.tier_by_task), {name: cell.matches_by_task for name, cell in setup.cells.items()}
            ),
            lambda model: build_rows(list(model.tasks.get("A1", ())), model.tasks),
        ),
        side_by_side=True,
    )


def build_costs_table(setups: Sequence[Setup]) -> Table:
    decimals_by_metric = {
        "input_tokens": 0,
        "output_tokens": 0,
        "model_calls": 1,
        "steps": 1,
        "tool_calls": 1,
        "latency": 1,
    }

    def build_row(name: str, get_mean: Callable[[str], float | None]) -> list[Value]:
        return [
            name,
            *(format_number(get_mean(metric), decimals) for metric, decimals in decimals_by_metric.items()),
        ]

    return Table(
        "costs",
        "Cost of a trial",
        "Means over the finished trials.",
        ["Arch.", "Tokens in", "Tokens out", "Model calls", "Steps", "Tool calls", "Seconds"],
        interleave_with_paper(
            setups,
            lambda setup: [build_row(name, cell.compute_mean) for name, cell in setup.cells.items()],
            lambda model: [
                build_row(name, vars(result).get) for name, result in model.results.items() if result.steps
            ],
        ),
    )


def build_outcomes_table(setups: Sequence[Setup]) -> Table:
    def build_rows(name: str, cell: Cell) -> list[list[Value]]:
        counts = Counter(trial.outcome for trial in cell.trials)
        return [[name, *(format_number(counts[outcome]) for outcome in OUTCOMES)]]

    return Table(
        "outcomes",
        "Outcomes",
        "Wrong: the answer differs. Failed: the attempts or steps ran out. Refused: the server rejected "
        "the query. These three count as misses. Infrastructure failures count in no rate.",
        ["Arch.", *(outcome.capitalize() for outcome in OUTCOMES)],
        _build_groups(setups, build_rows),
    )


def build_failures_table(setups: Sequence[Setup]) -> Table:
    def build_rows(name: str, cell: Cell) -> list[list[Value]]:
        tasks_by_failure: dict[str, list[str]] = {}
        for trial in cell.trials:
            if trial.failure:
                tasks_by_failure.setdefault(trial.failure, []).append(trial.task)
        miss_count = sum(map(len, tasks_by_failure.values()))
        return [
            [
                name,
                failure,
                format_number(len(tasks)),
                format_percentage(len(tasks) / miss_count),
                " ".join(sorted(set(tasks))),
            ]
            for failure, tasks in sorted(tasks_by_failure.items(), key=lambda item: (-len(item[1]), item[0]))
        ]

    return Table(
        "failures",
        "Failure taxonomy",
        "Each miss has one class. Share is per cent of the architecture's misses.",
        ["Arch.", "Failure", "Trials", "Share", "Tasks"],
        _build_groups(setups, build_rows),
    )


def build_errors_table(setups: Sequence[Setup]) -> Table:
    def build_rows(setup: Setup) -> list[list[Value]]:
        counts = Counter(
            (name, " ".join(trial.error.split())[:_MAX_ERROR_CHARACTERS])
            for name, cell in setup.cells.items()
            for trial in cell.trials
            if trial.error
        )
        most_frequent = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MAX_ERRORS]
        return [[name, format_number(count), error] for (name, error), count in most_frequent]

    return Table(
        "errors",
        "Most frequent errors",
        "The start of each message. The trace viewer shows all of it.",
        ["Arch.", "Trials", "Error"],
        [Group(setup.label, rows) for setup in setups if (rows := build_rows(setup))],
    )


def build_settings_table(setups: Sequence[Setup]) -> Table:
    def build_rows(name: str, cell: Cell) -> list[list[Value]]:
        counts = Counter(
            (trial.lessmore_version, trial.provider, trial.prompt_hash, trial.tool_mode, trial.omitted_fields)
            for trial in cell.finished_trials
        )
        return [[name, format_number(count), *settings] for settings, count in sorted(counts.items())]

    return Table(
        "settings",
        "Settings",
        "Omitted lists the request fields that the provider rejected. Without temperature, the model sampled "
        "at the provider's default.",
        ["Arch.", "Trials", "Version", "Provider", "Prompt hash", "Tools", "Omitted"],
        _build_groups(setups, build_rows),
    )


def _build_groups(
    setups: Sequence[Setup], build_rows: Callable[[str, Cell], list[list[Value]]]
) -> list[Group[list[Value]]]:
    groups = (
        Group(setup.label, [row for item in setup.cells.items() for row in build_rows(*item)])
        for setup in setups
    )
    return [group for group in groups if group.rows]


def _format_proportion(proportion: Proportion) -> Number | None:
    if not proportion.trials:
        return None
    percentage = 100 * proportion.rate
    return Number(percentage, f"{percentage:.1f} ({proportion.successes}/{proportion.trials})")


def _format_symbol(proportion: Proportion | None) -> Number | None:
    return (
        Number(100 * proportion.rate, {0.0: "—", 1.0: "✓"}.get(proportion.rate, "•")) if proportion else None
    )
