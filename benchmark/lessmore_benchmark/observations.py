"""Converts stored trials to the analysis package's input, and classifies the failures among them."""

from enum import StrEnum

from lessmore_analysis.observations import Observation
from lessmore_ir.formats.trials import Outcome, Trial


class Failure(StrEnum):
    # The outcome `wrong`.
    WRONG_FORMAT = "wrong format"
    EMPTY_ANSWER = "empty answer"
    MISSING_ROWS = "missing rows"
    EXTRA_ROWS = "extra rows"
    MISSING_AND_EXTRA_ROWS = "missing and extra rows"
    WRONG_COLUMNS = "wrong columns"
    UNRELATED_ROWS = "unrelated rows"
    # The outcomes `failed` and `refused`.
    REJECTED_QUERY = "rejected query"
    CONTEXT_OVERFLOW = "context overflow"
    TRUNCATED_OUTPUT = "truncated output"
    STEP_LIMIT = "step limit"
    QUERY_TIMEOUT = "query timeout"
    INVALID_QUERY = "invalid query"
    MALFORMED_OUTPUT = "malformed output"


def build_observation(trial: Trial) -> Observation:
    settings = trial.configuration.settings
    return Observation(
        **trial.key._asdict(),
        **vars(trial.metrics),
        tier=trial.task.tier,
        outcome=str(trial.outcome),
        error=trial.error,
        query=trial.query,
        actual=trial.actual,
        failure=classify_failure(trial),
        prompt_hash=trial.prompt_hash,
        tool_mode=trial.tool_mode,
        lessmore_version=str(settings.get("lessmore", "")),
        provider=str(settings.get("provider", "")),
        omitted_fields=" ".join(settings.get("omitted_fields", ())),
    )


def classify_failure(trial: Trial) -> Failure | None:
    match trial.outcome:
        case Outcome.WRONG:
            return _classify_wrong_answer(trial)
        case Outcome.REFUSED:
            return Failure.REJECTED_QUERY
        case Outcome.FAILED:
            return _classify_missing_answer(trial)
    return None


def _classify_wrong_answer(trial: Trial) -> Failure:
    expected, actual = (
        {tuple(map(str, row)) if isinstance(row, list) else (str(row),) for row in rows}
        for rows in (trial.expected, trial.actual or [])
    )
    if trial.metrics.relaxed_match:
        return Failure.WRONG_FORMAT
    if not actual:
        return Failure.EMPTY_ANSWER
    if actual < expected:
        return Failure.MISSING_ROWS
    if actual > expected:
        return Failure.EXTRA_ROWS
    if actual & expected:
        return Failure.MISSING_AND_EXTRA_ROWS
    return Failure.UNRELATED_ROWS if {*map(len, actual)} == {*map(len, expected)} else Failure.WRONG_COLUMNS


def _classify_missing_answer(trial: Trial) -> Failure:
    """Judges by the last reply and the events after it."""
    reply_indexes = [index for index, event in enumerate(trial.trace) if event.get("kind") == "reply"]
    parameters, is_agentic = trial.configuration.parameters, trial.configuration.architecture == "A3"
    if not reply_indexes:
        return Failure.CONTEXT_OVERFLOW
    last_reply, *later_events = trial.trace[reply_indexes[-1] :]
    if later_events and len(reply_indexes) < (
        parameters.max_steps if is_agentic else parameters.max_attempts
    ):
        return Failure.CONTEXT_OVERFLOW
    if last_reply.get("cut_off"):
        return Failure.TRUNCATED_OUTPUT
    if is_agentic and later_events:
        return Failure.STEP_LIMIT
    error_kinds = {event.get("error_kind") for event in later_events}
    if "timeout" in error_kinds:
        return Failure.QUERY_TIMEOUT
    return Failure.INVALID_QUERY if "invalid" in error_kinds else Failure.MALFORMED_OUTPUT
