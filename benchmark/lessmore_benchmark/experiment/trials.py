"""Runs one trial, and scores it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from mcp import MCPError

from lessmore_benchmark import scoring
from lessmore_benchmark.experiment.matrix import PlannedTrial
from lessmore_benchmark.tasks import Task
from lessmore_client.agents.answer import Answer
from lessmore_client.agents.architectures import PROCEDURES
from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.errors import NoAnswerError
from lessmore_client.agents.project import Project
from lessmore_client.agents.question import Architecture, Question
from lessmore_client.errors import ToolError
from lessmore_client.models.errors import ProviderError
from lessmore_client.models.model import Model
from lessmore_ir.errors import QueryError
from lessmore_ir.formats.trace import EVENT_LIST, Reply, ToolCall
from lessmore_ir.formats.trials import Configuration, Metrics, Outcome, TaskRecord, Trial
from lessmore_ir.planner.mapper import map_query
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.parser import parse_query

MAX_STORED_EXTRA_ROWS = 200


async def run_trial(
    planned: PlannedTrial, model: Model, project: Project, settings: Mapping[str, Any]
) -> Trial:
    """`settings` are those of the whole run."""
    task, started = planned.task, datetime.now(UTC).isoformat()
    conversation = Conversation(model, project, planned.prompts, planned.seed)
    answer, error, outcome = None, None, Outcome.FAILED
    try:
        answer = await PROCEDURES[planned.architecture](conversation, Question(task.question, task.keys))
    except NoAnswerError as failure:
        outcome, error = Outcome.REFUSED if failure.is_rejected else Outcome.FAILED, str(failure)
    except (ProviderError, ToolError, MCPError) as failure:
        outcome, error = Outcome.INFRASTRUCTURE, str(failure)
    trial = Trial(
        configuration=_build_configuration(planned, model, settings),
        task=TaskRecord(gold_query=task.cpgql, **task.model_dump(include=set(TaskRecord.model_fields))),
        started=started,
        outcome=outcome,
        metrics=_measure_costs(conversation, planned.architecture),
        error=error,
        expected=[list(row) for row in sorted(task.expected_rows)],
        trace=EVENT_LIST.dump_python(conversation.trace),
    )
    return score_answer(trial, answer, list_gold_queries(task, project.language)) if answer else trial


def score_answer(trial: Trial, answer: Answer, gold_queries: Sequence[str]) -> Trial:
    """Returns `trial` with the outcome and the scores of `answer`."""
    rows = scoring.extract_rows(answer.value, trial.answer_keys)
    actual, expected = frozenset(rows), frozenset(map(tuple, trial.expected))
    scores = {
        "execution_success": True,
        "result_match": actual == expected,
        "relaxed_match": scoring.is_relaxed_match(rows, expected),
        "f1": scoring.compute_f1(actual, expected),
        "exact_match": scoring.is_exact_match(answer.cpgql, gold_queries) if answer.cpgql else None,
    }
    stored_rows = sorted(actual & expected) + sorted(actual - expected)[:MAX_STORED_EXTRA_ROWS]
    return trial.model_copy(
        update={
            "outcome": Outcome.MATCH if actual == expected else Outcome.WRONG,
            "metrics": trial.metrics.model_copy(update=scores),
            "error": None,
            "query": answer.cpgql,
            "actual": list(map(list, stored_rows)),
        }
    )


def list_gold_queries(task: Task, language: str) -> list[str]:
    """The task's own CPGQL, and the canonical CPGQL of its structured query."""
    queries = [task.cpgql] if task.cpgql else []
    # Only the server can map a query that uses the project's own presets, so that has no exact match.
    with suppress(QueryError):
        queries.append(
            map_query(parse_query(task.query or {}, load_built_in_presets(language), language)).cpgql
        )
    return queries


def _measure_costs(conversation: Conversation, architecture: Architecture) -> Metrics:
    replies = [event for event in conversation.trace if isinstance(event, Reply)]
    return Metrics(
        exact_match=None if architecture is Architecture.AGENTIC else False,
        input_tokens=sum(reply.input_tokens or 0 for reply in replies),
        output_tokens=sum(reply.output_tokens or 0 for reply in replies),
        model_calls=len(replies),
        steps=len(replies),
        tool_calls=sum(isinstance(event, ToolCall) for event in conversation.trace),
        latency=conversation.latency,
    )


def _build_configuration(planned: PlannedTrial, model: Model, settings: Mapping[str, Any]) -> Configuration:
    return Configuration(
        model=planned.model,
        architecture=planned.architecture,
        condition=planned.prompts.condition,
        seed=planned.seed,
        temperature=planned.temperature,
        settings={
            **settings,
            **planned.parameters.to_settings(),
            "prompt_hash": planned.prompts.compute_hash(planned.architecture),
            "tool_mode": model.tool_mode if planned.architecture is Architecture.AGENTIC else None,
            "omitted_fields": sorted(model.unsupported_fields),
        },
    )
