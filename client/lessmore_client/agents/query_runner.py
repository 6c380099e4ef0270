"""Runs the queries of A1 and A2. Under the `assisted` condition, it also handles names that match nothing."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lessmore_client.agents.answer import Answer
from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.errors import ModelOutputError, NoAnswerError
from lessmore_client.agents.question import Condition
from lessmore_client.agents.schemas import get_core_schema, validate_instance
from lessmore_client.connection.session import ToolResult
from lessmore_client.models.completions import JsonObject
from lessmore_ir.diagnostics import Diagnostic, UnmatchedFilter
from lessmore_ir.formats.trace import Notice

_MAX_ERROR_CHARACTERS = 1000
_CPGQL_NAME_STEP = re.compile(r"\.name(?:Exact)?\(([^()]*)\)")
_CPGQL_NAME = re.compile(r'"(\w+)"')
_QUALIFIED_NAME = re.compile(r"\w+(?:\.\w+)*")
_NON_NAME_FILTERS = ("modifiers", "verb", "code")


@dataclass
class QueryRunner:
    conversation: Conversation
    attempted_queries: list[Any] = field(default_factory=list)
    _last_error: ModelOutputError | None = None
    _empty_answer: Answer | None = None

    async def run_cpgql(self, cpgql: str) -> Answer:
        self.attempted_queries.append(cpgql)
        result = await self.conversation.call_tool("run_cpgql", {"query": cpgql}, untruncated=True)
        answer = Answer(result["value"], cpgql, result=result)
        if self._may_retry(answer):
            names = _CPGQL_NAME.findall(" ".join(_CPGQL_NAME_STEP.findall(cpgql)))
            linked_names = await self.conversation.link_names(" ".join(names))
            if unknown_names := [name for name in names if name not in linked_names.kinds_by_name]:
                hints = [
                    f"Did you mean {match}?" for name in unknown_names for match in linked_names.resolve(name)
                ]
                self._request_retry(answer, [f"Nothing is named {', '.join(unknown_names)}.", *hints])
        return answer

    async def run_structured_query(self, query: JsonObject) -> Answer:
        self.attempted_queries.append(query)
        if self.conversation.condition is Condition.PAPER:
            # Otherwise the server validates it: it accepts more spellings, and suggests the nearest one.
            validate_instance(query, get_core_schema())
        answer, result = await self._call_structured_query(query)
        while self._may_retry(answer) and (filters := list(_find_unmatched_names(result))):
            repaired_query = await self._repair_names(query, filters)
            if repaired_query in self.attempted_queries:
                self._request_retry(answer, self.conversation.select_notes(result))
            self.attempted_queries.append(query := repaired_query)
            answer, result = await self._call_structured_query(query)
        return answer

    def report_error(self, error: ModelOutputError) -> None:
        self._last_error = error
        self.conversation.send_user_message(f"{str(error)[:_MAX_ERROR_CHARACTERS]}\nWrite the query again.")

    def get_fallback_answer(self) -> Answer:
        """After the last attempt, returns the empty answer that was retried, if there was one."""
        if self._empty_answer:
            return self._empty_answer
        raise NoAnswerError(
            f"No answer after {self.conversation.parameters.max_attempts} attempts. "
            f"The last error: {self._last_error}",
            is_rejected=bool(self._last_error and self._last_error.is_rejected),
        )

    async def _call_structured_query(self, query: JsonObject) -> tuple[Answer, ToolResult]:
        result = await self.conversation.call_tool("structured_query", query, untruncated=True)
        return Answer(result["rows"], result["cpgql"], query, result), result

    async def _repair_names(self, query: JsonObject, filters: list[UnmatchedFilter]) -> Any:
        """Corrects the case of each name for which the graph has exactly one other spelling."""
        patterns = [(item.failing_filter, pattern) for item in filters for pattern in item.patterns]
        patterns = [(name, pattern) for name, pattern in patterns if _QUALIFIED_NAME.fullmatch(pattern)]
        linked_names = await self.conversation.link_names(" ".join(pattern for _, pattern in patterns))

        def respell(word: str, filter_name: str) -> str:
            # A scope names a class or a method, even if a variable has the very spelling of `word`.
            names = [name for name in linked_names.select_names(filter_name) if name.lower() == word.lower()]
            names = names or linked_names.resolve(word)
            return names[0] if len(names) == 1 else word

        replacements = {
            pattern: respelled
            for name, pattern in patterns
            if (respelled := ".".join(respell(word, name) for word in pattern.split("."))) != pattern
        }
        for pattern, respelled in replacements.items():
            self.conversation.record_notice(Notice(text=f"Corrected the name {pattern} to {respelled}."))
        return _replace_strings(query, replacements)

    def _may_retry(self, answer: Answer) -> bool:
        return (
            answer.value == []
            and self.conversation.condition is Condition.ASSISTED
            and not self._empty_answer
        )

    def _request_retry(self, answer: Answer, notes: list[str]) -> None:
        self._empty_answer = answer
        raise ModelOutputError(
            " ".join(["No rows.", *notes, "Change the query only if it misreads the question."])
        )


def _find_unmatched_names(result: ToolResult) -> Iterator[UnmatchedFilter]:
    for note in result.diagnostics:
        diagnostic: Diagnostic | None = note.diagnostic
        while diagnostic:
            match diagnostic:
                case UnmatchedFilter(negated=False, patterns=[_, *_], failing_filter=name) if (
                    name not in _NON_NAME_FILTERS
                ):
                    yield diagnostic
            diagnostic = getattr(diagnostic, "cause", None)


def _replace_strings(value: Any, replacements: Mapping[str, str]) -> Any:
    match value:
        case dict():
            return {name: _replace_strings(item, replacements) for name, item in value.items()}
        case list():
            return [_replace_strings(item, replacements) for item in value]
    return replacements.get(value, value)
