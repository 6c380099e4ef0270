"""What the architectures share: the message history, calls of the model and the server, and the trace."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pydantic_core import from_json

from lessmore_client.agents.errors import ModelOutputError, NoAnswerError
from lessmore_client.agents.names import LinkedNames, link_names
from lessmore_client.agents.project import Project
from lessmore_client.agents.prompts import PromptBuilder
from lessmore_client.agents.question import Architecture, Condition, Question
from lessmore_client.connection.session import ToolResult
from lessmore_client.errors import ToolError
from lessmore_client.models.completions import JsonObject, build_assistant_message
from lessmore_client.models.errors import ContextLengthError
from lessmore_client.models.model import Model
from lessmore_ir.diagnostics import IncompleteCoverage
from lessmore_ir.formats.parameters import Parameters
from lessmore_ir.formats.trace import Event, Notice, Prompt, Reply, ToolCall, ToolRequest

MAX_TRACED_ITEMS = 50
"""A trace keeps this many items of each list in a tool result."""
MODEL_ERROR_KINDS = ("invalid", "refused", "timeout")
"""The kinds of tool error that the model's query causes."""

_MAX_CHARACTERS_PER_TOKEN = 6


@dataclass
class Conversation:
    model: Model
    project: Project
    prompts: PromptBuilder
    seed: int
    on_event: Callable[[Event], None] = lambda _: None
    trace: list[Event] = field(default_factory=list)
    latency: float = 0
    """Seconds in the model and the server. Excludes retry delays and waits for other trials."""
    linked_names: LinkedNames | None = None
    """The names of the question that occur in the graph. None under the `paper` condition."""
    _messages: list[JsonObject] = field(default_factory=list)
    _min_input_tokens: int = 0
    _start_time: float = field(default_factory=time.monotonic)

    @property
    def condition(self) -> Condition:
        return self.prompts.condition

    @property
    def parameters(self) -> Parameters:
        return self.model.parameters

    async def start(
        self, architecture: Architecture, question: Question, tool_descriptions: str = ""
    ) -> None:
        if self.condition is Condition.ASSISTED:
            self.linked_names = await self.link_names(question.text)
        name_hints = self.linked_names.format_hints() if self.linked_names else ""
        for prompt in self.prompts.build_messages(
            architecture, question, self.project.language, tool_descriptions, name_hints
        ):
            self._send(prompt)

    async def link_names(self, text: str) -> LinkedNames:
        async with self.project.lock:
            start_seconds = self._get_elapsed_seconds()
            linked_names = await link_names(self.project, text)
            self.latency += self._get_elapsed_seconds() - start_seconds
        return linked_names

    async def request_reply(
        self, tools: Sequence[JsonObject] = (), schema: JsonObject | None = None
    ) -> Reply:
        try:
            reply = await self.model.request_reply(
                self._messages, self.seed, self.record_notice, tools, schema, self._min_input_tokens
            )
        except ContextLengthError as error:
            raise NoAnswerError(f"The conversation exceeds the model's context length. {error}") from error
        reply.at = self._get_elapsed_seconds() - reply.seconds
        self.latency += reply.seconds
        self._min_input_tokens = reply.input_tokens or self._min_input_tokens
        self._record(reply)
        if not reply.error:
            self._messages.append(build_assistant_message(reply))
        return reply

    async def call_tool(self, tool: str, arguments: JsonObject, *, untruncated: bool = False) -> ToolResult:
        """Raises `ModelOutputError` if the call is at fault, and `ToolError` if the server is."""
        validate_json(arguments)
        cpgql = query if isinstance(query := arguments.get("query"), str) else None
        async with self.project.lock:
            event = ToolCall(at=self._get_elapsed_seconds(), tool=tool, arguments=arguments, cpgql=cpgql)
            try:
                result = await self.project.call_tool(tool, arguments, untruncated=untruncated)
            except ToolError as error:
                event.error, event.error_kind = str(error), error.kind
                if error.kind in MODEL_ERROR_KINDS:
                    raise ModelOutputError(str(error), is_rejected=error.kind == "refused") from error
                raise
            else:
                event.cpgql = result.get("cpgql", cpgql)
                event.result = build_traced_result(result)
                return result
            finally:
                event.seconds = self._get_elapsed_seconds() - event.at
                self.latency += event.seconds
                self._record(event)

    def select_notes(self, result: ToolResult) -> list[str]:
        """The notes of `result` that the model may read."""
        if self.condition is Condition.PAPER:
            return []
        return [
            note.message for note in result.diagnostics if not isinstance(note.diagnostic, IncompleteCoverage)
        ]

    def send_user_message(self, text: str) -> None:
        self._send(Prompt(role="user", text=text))

    def send_tool_output(self, request: ToolRequest, output: str) -> None:
        """A call that the model wrote as text has no id, so its output is sent as a user message."""
        if request.id:
            self._send(Prompt(role="tool", text=output), tool_call_id=request.id)
        else:
            self.send_user_message(f"Result: {output}")

    def record_notice(self, notice: Notice) -> None:
        self._record(notice.model_copy(update={"at": self._get_elapsed_seconds()}))

    def _send(self, prompt: Prompt, **extra_fields: str) -> None:
        self._messages.append({"role": prompt.role, "content": prompt.text, **extra_fields})
        self._min_input_tokens += len(prompt.text) // _MAX_CHARACTERS_PER_TOKEN
        self._record(prompt.model_copy(update={"at": self._get_elapsed_seconds()}))

    def _record(self, event: Event) -> None:
        self.trace.append(event)
        self.on_event(event)

    def _get_elapsed_seconds(self) -> float:
        return time.monotonic() - self._start_time


def validate_json(arguments: JsonObject) -> None:
    """Python's JSON parser accepts values that the protocol's rejects, such as NaN and lone surrogates."""
    try:
        from_json(json.dumps(arguments), allow_inf_nan=False)
    except ValueError as error:
        raise ModelOutputError(f"That is not valid JSON: {error}") from error


def build_traced_result(result: ToolResult) -> JsonObject:
    return {
        name: value[:MAX_TRACED_ITEMS] if isinstance(value, list) else value for name, value in result.items()
    }
