"""The trials that an experiment consists of, and those of them that a result file lacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from lessmore_benchmark.tasks import Task
from lessmore_client.agents.prompts import PromptBuilder
from lessmore_client.agents.question import Architecture, Condition
from lessmore_client.errors import UserError
from lessmore_ir.formats.parameters import DEFAULT_PARAMETERS, Parameters
from lessmore_ir.formats.trials import TrialKey, read_trials
from lessmore_ir.schema.json_schema import build_decoding_schema, build_json_schema


@dataclass(frozen=True)
class PlannedTrial:
    model: str
    prompts: PromptBuilder
    architecture: Architecture
    seed: int
    task: Task
    parameters: Parameters
    temperature: float

    @property
    def key(self) -> TrialKey:
        return TrialKey(
            model=self.model,
            architecture=self.architecture,
            condition=self.prompts.condition,
            temperature=self.temperature,
            variant=self.parameters.format_variant(),
            suite=self.task.suite,
            seed=self.seed,
            task=self.task.id,
        )

    @property
    def cell_name(self) -> str:
        """Within one run, the trials of a cell share their system message."""
        return f"{self.model} {self.prompts.condition} {self.architecture}"


def plan_trials(
    models: Iterable[str],
    conditions: Iterable[str],
    architectures: Iterable[str],
    seeds: Iterable[int],
    tasks: Sequence[Task],
    parameters: Parameters = DEFAULT_PARAMETERS,
    temperature: float = 0,
    template_overrides: Mapping[str, str] | None = None,
) -> list[PlannedTrial]:
    """Orders the trials by cell, so that a provider's prompt cache stays warm. Ignores repeated values."""
    prompts = {
        name: PromptBuilder(Condition(name), parameters.examples, template_overrides) for name in conditions
    }
    combinations = dict.fromkeys(product(models, prompts.values(), map(Architecture, architectures), seeds))
    return [
        PlannedTrial(*combination, task, parameters, temperature)
        for combination in combinations
        for task in tasks
    ]


def select_pending_trials(planned_trials: Iterable[PlannedTrial], results_path: Path) -> list[PlannedTrial]:
    """Fails if a task has changed, or if new trials would join a cell that ran with other prompts."""
    stored_trials = read_trials(results_path) if results_path.exists() else []
    finished_trials = {trial.key: trial for trial in stored_trials if trial.is_finished}
    pending_trials = []
    for planned in planned_trials:
        task = planned.task
        if not (trial := finished_trials.get(planned.key)):
            pending_trials.append(planned)
        elif trial.task.question != task.question or set(map(tuple, trial.expected)) != task.expected_rows:
            raise UserError(
                f"The task {task.id} has changed since {results_path} was written. Use another result file."
            )
    pending_by_cell = {planned.key.cell: planned for planned in pending_trials}
    prompt_hashes = {
        cell: planned.prompts.compute_hash(planned.architecture) for cell, planned in pending_by_cell.items()
    }
    for key, trial in finished_trials.items():
        if prompt_hashes.get(key.cell, trial.prompt_hash) != trial.prompt_hash:
            raise UserError(
                f"The prompts of {key.architecture} under the {key.condition} condition have changed since "
                f"{results_path} was written (hash {trial.prompt_hash}, now {prompt_hashes[key.cell]}). "
                "Use another result file."
            )
    return pending_trials


def describe_inexpressible_tasks(planned_trials: Sequence[PlannedTrial]) -> Iterator[str]:
    """Yields a warning for each schema that rejects the gold structured query of some task."""
    tasks = {planned.task.id: planned.task for planned in planned_trials}
    for condition, architecture in dict.fromkeys(
        (item.prompts.condition, item.architecture) for item in planned_trials
    ):
        if architecture is Architecture.CONSTRAINED:
            schema = build_decoding_schema(condition.profile)
        elif architecture is Architecture.STRUCTURED and condition is Condition.PAPER:
            schema = build_json_schema(condition.profile)
        else:
            continue
        validator = Draft202012Validator(schema)
        if task_ids := [
            task.id
            for task in tasks.values()
            if task.query and not validator.is_valid(_remove_distinct(task.query))
        ]:
            yield (
                f"The schema of {architecture} under the {condition} condition rejects the gold query of "
                f"{len(task_ids)} of {len(tasks)} tasks, which limits its score: {' '.join(task_ids)}"
            )


def _remove_distinct(query: Mapping[str, Any]) -> dict[str, Any]:
    """Answers are compared as sets, so a query needs no `distinct`."""
    return {name: value for name, value in query.items() if name != "distinct"}
