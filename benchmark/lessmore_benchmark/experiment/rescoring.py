"""Scores stored trials again from their traces, with today's reply parser and scorer and with no model.

The costs stay as they were measured. The server is needed only for a query that never ran, because the
parser of that time extracted another one from the same reply.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lessmore_benchmark.experiment.trials import MAX_STORED_EXTRA_ROWS, list_gold_queries, score_answer
from lessmore_benchmark.tasks import Suite, Task
from lessmore_benchmark.validation import open_corpus
from lessmore_client.agents import replies
from lessmore_client.agents.answer import Answer
from lessmore_client.agents.conversation import (
    MAX_TRACED_ITEMS,
    MODEL_ERROR_KINDS,
    build_traced_result,
    validate_json,
)
from lessmore_client.agents.errors import ModelOutputError, NoAnswerError
from lessmore_client.agents.project import Project
from lessmore_client.agents.question import Architecture, Condition
from lessmore_client.agents.schemas import get_core_schema, validate_instance
from lessmore_client.connection.session import connect
from lessmore_client.errors import ToolError
from lessmore_ir.formats.trace import Notice, Reply, ToolCall
from lessmore_ir.formats.trials import Outcome, Trial


async def rescore_trials(
    trials: Sequence[Trial], suite: Suite, local_copies: Mapping[str, Path]
) -> list[Trial | None]:
    """The item for a trial is None if it needs a further reply of the model, or a task that `suite` lacks."""
    results = list(map(_rescore_from_trace, trials))
    tasks = {(task.suite, task.id, task.question): task for task in suite.tasks}
    task_by_index = {
        index: task
        for index, trial in enumerate(trials)
        if results[index] is None
        and trial.configuration.architecture != Architecture.AGENTIC
        and (task := tasks.get((trial.task.suite, trial.task.id, trial.task.question)))
    }
    if task_by_index:
        directories = Suite(list(task_by_index.values()), suite.corpora).locate_corpora(local_copies)
        async with connect(list(directories.values())) as connection:
            projects = {corpus: await open_corpus(connection, path) for corpus, path in directories.items()}
            for index, task in task_by_index.items():
                results[index] = await _rescore_with_server(trials[index], task, projects[task.corpus])
    now = datetime.now(UTC).isoformat()
    return [trial and trial.model_copy(update={"rescored": now}) for trial in results]


def _rescore_from_trace(trial: Trial) -> Trial | None:
    events = trial.parse_events()
    if not trial.is_finished or not events:
        return trial
    if trial.configuration.architecture == Architecture.AGENTIC:
        return _rescore_final_reply(trial, events[-1]) if isinstance(events[-1], Reply) else trial
    calls = [event for event in events if isinstance(event, ToolCall)]
    extracted_arguments = list(_extract_query_arguments(trial))
    stored_arguments = [call.arguments for call in calls]
    if any(arguments not in stored_arguments for arguments in extracted_arguments):
        return None
    if trial.actual is None:
        return trial
    if not extracted_arguments:
        return _clear_answer(trial, "No reply contains a query.")
    results = [call.result for call in calls if call.result and call.cpgql == trial.query]
    value = results[-1].get("rows", results[-1].get("value")) if results else trial.actual
    if isinstance(value, list) and len(value) >= MAX_TRACED_ITEMS:
        if sum(row not in trial.expected for row in trial.actual) >= MAX_STORED_EXTRA_ROWS:
            return trial  # Neither the trace nor `actual` holds every row.
        value = trial.actual
    gold_queries = [trial.query] if trial.query and trial.metrics.exact_match else []
    return score_answer(trial, Answer(value, trial.query), gold_queries)


def _rescore_final_reply(trial: Trial, reply: Reply) -> Trial | None:
    if replies.extract_tool_requests(reply):
        return None
    try:
        return score_answer(trial, Answer(replies.extract_final_answer(reply)), [])
    except NoAnswerError as error:
        return _clear_answer(trial, str(error))


async def _rescore_with_server(trial: Trial, task: Task, project: Project) -> Trial:
    """The first query that runs gives the answer. Under `assisted`, a later one replaces an empty answer."""
    is_direct = trial.configuration.architecture == Architecture.DIRECT
    tool, result_field = ("run_cpgql", "value") if is_direct else ("structured_query", "rows")
    answer, last_error, calls = None, None, []
    for arguments in _extract_query_arguments(trial):
        calls.append(call := ToolCall(tool=tool, arguments=arguments))
        try:
            result = await project.call_tool(tool, arguments, untruncated=True)
        except ToolError as error:
            if error.kind not in MODEL_ERROR_KINDS:
                raise
            call.error, call.error_kind, last_error = str(error), error.kind, error
            continue
        call.cpgql, call.result = (
            arguments["query"] if is_direct else result["cpgql"],
            build_traced_result(result),
        )
        answer = Answer(result[result_field], call.cpgql)
        if answer.value != [] or trial.configuration.condition == Condition.PAPER:
            break
    new_events = [Notice(text="`lessmore-eval rescore` ran the following queries."), *calls]
    trial = trial.model_copy(update={"trace": [*trial.trace, *(event.model_dump() for event in new_events)]})
    if answer:
        return score_answer(trial, answer, list_gold_queries(task, project.language))
    is_rejected = last_error is not None and last_error.kind == "refused"
    return _clear_answer(trial, str(last_error), Outcome.REFUSED if is_rejected else Outcome.FAILED)


def _extract_query_arguments(trial: Trial) -> Iterator[dict[str, Any]]:
    """Yields the tool arguments for each reply that has a usable query."""
    attempted_queries: list[Any] = []
    for reply in (event for event in trial.parse_events() if isinstance(event, Reply)):
        try:
            if trial.configuration.architecture == Architecture.DIRECT:
                attempted_queries.append(cpgql := replies.extract_cpgql(reply, attempted_queries))
                yield {"query": cpgql}
            else:
                attempted_queries.append(query := replies.extract_query(reply, attempted_queries))
                if trial.configuration.condition == Condition.PAPER:
                    validate_instance(query, get_core_schema())
                validate_json(query)
                yield query
        except ModelOutputError:
            continue


def _clear_answer(trial: Trial, error: str, outcome: Outcome = Outcome.FAILED) -> Trial:
    scores = {
        "execution_success": False,
        "result_match": False,
        "relaxed_match": False,
        "f1": 0,
        "exact_match": None if trial.metrics.exact_match is None else False,
    }
    metrics = trial.metrics.model_copy(update=scores)
    return trial.model_copy(
        update={"outcome": outcome, "metrics": metrics, "error": error, "query": None, "actual": None}
    )
