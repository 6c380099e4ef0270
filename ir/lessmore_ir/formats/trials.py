"""Result files: one trial of the experiment on each line, with its configuration, scores and trace."""

import hashlib
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.documents import format_validation_error
from lessmore_ir.formats.json_lines import VERSION, JsonLinesReader, Record, append_record
from lessmore_ir.formats.parameters import Parameters
from lessmore_ir.formats.trace import EVENT_LIST, Event

# Release 0.1.0 recorded no prompt hash, tool mode or task keys. Its traces show them after these markers.
_TOOL_SECTION_MARKER = "To call a tool, reply with"
_KEYS_MARKER = "\nColumns: "


class Outcome(StrEnum):
    MATCH = "match"
    WRONG = "wrong"
    """The answer differs from the expected one."""
    FAILED = "failed"
    """There is no answer to score: the attempts, the steps or the context ran out."""
    REFUSED = "refused"
    """The server rejected the model's last query."""
    INFRASTRUCTURE = "infrastructure"
    """The provider or the server failed. The trial counts in no rate."""


class _FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Configuration(_FrozenModel):
    model: str
    architecture: str
    """`A1`, `A2`, `A2c` (constrained decoding) or `A3`."""
    condition: str
    """`paper` or `assisted`."""
    seed: int
    temperature: float = 0
    settings: dict[str, Any] = {}
    """The `Parameters`, the Lessmore version, the provider, the prompt hash and the tool mode. No secrets."""

    @property
    def parameters(self) -> Parameters:
        return Parameters.from_settings(self.settings)


class TaskRecord(_FrozenModel):
    id: str
    suite: str
    tier: str
    """`structural`, `data_flow` or `composite`."""
    corpus: str
    question: str
    keys: tuple[str, ...] = ()
    gold_query: str | None = None


class Metrics(_FrozenModel):
    result_match: bool = False
    exact_match: bool | None = None
    """None for A3, whose answer does not come from one query."""
    relaxed_match: bool = False
    f1: float = Field(default=0, ge=0, le=1)
    execution_success: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    model_calls: int = 0
    steps: int = 0
    tool_calls: int = 0
    latency: float = 0
    """In seconds."""

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class TrialKey(NamedTuple):
    """A trial's position in the experiment's matrix."""

    model: str
    architecture: str
    condition: str
    temperature: float
    variant: str
    suite: str
    seed: int
    task: str

    @property
    def cell(self) -> tuple[object, ...]:
        """Identifies the trials that a report pools into one rate."""
        return self.model, self.architecture, self.condition, self.temperature, self.variant, self.suite


class Trial(_FrozenModel):
    version: int = VERSION
    configuration: Configuration
    task: TaskRecord
    started: str
    """ISO 8601, with the time zone."""
    outcome: Outcome
    metrics: Metrics
    error: str | None = None
    query: str | None = None
    """The CPGQL that produced the answer."""
    expected: list[Any]
    """The expected rows, normalised as they were compared."""
    actual: list[Any] | None = None
    """The answer's rows, likewise. None means no answer, which differs from an empty answer."""
    rescored: str | None = None
    """When `lessmore-eval rescore` last scored the trial, in ISO 8601."""
    trace: list[dict[str, Any]] = []
    """Plain JSON, because most readers need no events. See `parse_events`."""

    @cached_property
    def key(self) -> TrialKey:
        configuration = self.configuration
        return TrialKey(
            model=configuration.model,
            architecture=configuration.architecture,
            condition=configuration.condition,
            temperature=configuration.temperature,
            variant=configuration.parameters.format_variant(),
            suite=self.task.suite,
            seed=configuration.seed,
            task=self.task.id,
        )

    @property
    def is_finished(self) -> bool:
        """An unfinished trial counts in no rate, and a resumed run repeats it."""
        return self.outcome is not Outcome.INFRASTRUCTURE

    @cached_property
    def prompt_hash(self) -> str:
        instructions = self._get_system_prompt().partition(_TOOL_SECTION_MARKER)[0]
        return str(self.configuration.settings.get("prompt_hash") or hash_text(instructions))

    @property
    def tool_mode(self) -> str:
        """For A3, `native` or `text`. Empty for the other architectures."""
        if self.configuration.architecture != "A3":
            return ""
        inferred_mode = "text" if _TOOL_SECTION_MARKER in self._get_system_prompt() else "native"
        return str(self.configuration.settings.get("tool_mode") or inferred_mode)

    @property
    def answer_keys(self) -> tuple[str, ...]:
        prefix = f"Question: {self.task.question}{_KEYS_MARKER}"
        prompts = (str(event.get("text")) for event in self.trace if event.get("role") == "user")
        inferred_keys = [text.removeprefix(prefix).split(", ") for text in prompts if text.startswith(prefix)]
        return self.task.keys or tuple(inferred_keys[-1] if inferred_keys else ())

    def parse_events(self) -> list[Event]:
        try:
            return EVENT_LIST.validate_python(self.trace)
        except ValidationError as error:
            raise DocumentError(
                f"The trace of task {self.task.id} is invalid: {format_validation_error(error)}"
            ) from error

    def _get_system_prompt(self) -> str:
        return next((str(event.get("text")) for event in self.trace if event.get("role") == "system"), "")


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def append_trial(path: Path, trial: Trial) -> None:
    append_record(path, trial.model_dump())


def parse_trial(record: Record) -> Trial:
    try:
        return Trial.model_validate(record.fields)
    except ValidationError as error:
        raise DocumentError(
            f"{record.location} is not a trial of `lessmore-eval run`: {format_validation_error(error)}"
        ) from error


def read_trials(*paths: Path) -> list[Trial]:
    """Returns every trial of the files, repeats included."""
    return [parse_trial(record) for path in paths for record in JsonLinesReader(path).read_records()]


def deduplicate_trials(trials: Iterable[Trial]) -> list[Trial]:
    """Keeps the earliest finished trial of each set of repeats, so that a rerun cannot improve a score.

    Trials with different prompts or tool modes are not repeats. A rescored trial supersedes its original.
    """
    trials = list(trials)
    finished_keys = {trial.key for trial in trials if trial.is_finished}
    repeats: dict[tuple[object, ...], list[Trial]] = {}
    for trial in trials:
        if trial.is_finished:
            repeats.setdefault((trial.key, trial.prompt_hash, trial.tool_mode), []).append(trial)
        elif trial.key not in finished_keys:
            repeats.setdefault((trial.key,), []).append(trial)
    return [
        min(
            sorted(group, key=lambda trial: trial.rescored or "", reverse=True),
            key=lambda trial: trial.started,
        )
        for group in repeats.values()
    ]
