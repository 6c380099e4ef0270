"""The input of the analysis: one flat row for each trial."""

from dataclasses import dataclass

OUTCOMES = ("match", "wrong", "failed", "refused", "infrastructure")


@dataclass(frozen=True, kw_only=True, slots=True)
class Observation:
    """The fields are also the columns of `trials.csv`, in this order."""

    model: str
    architecture: str
    condition: str
    temperature: float
    seed: int
    suite: str
    task: str
    tier: str
    outcome: str
    result_match: bool
    exact_match: bool | None
    relaxed_match: bool
    f1: float
    execution_success: bool
    input_tokens: int
    output_tokens: int
    model_calls: int
    steps: int
    tool_calls: int
    latency: float
    error: str | None
    query: str | None
    actual: list[object] | None
    failure: str | None
    """The class of a finished trial that did not match."""
    variant: str
    """The parameters that differ from their defaults."""
    prompt_hash: str
    tool_mode: str
    lessmore_version: str
    provider: str
    omitted_fields: str
    """The request fields that the provider rejected, such as `temperature`."""

    @property
    def is_finished(self) -> bool:
        return self.outcome != "infrastructure"

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens
