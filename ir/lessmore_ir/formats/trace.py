"""Trace events: the prompts, replies and tool calls of one question, or the tool calls of an MCP host."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.documents import format_validation_error
from lessmore_ir.formats.json_lines import JsonLinesReader, Record, append_record, open_for_append

_CONFIG = ConfigDict(defer_build=True)


class ToolRequest(BaseModel):
    """A tool call that the model requests. Arguments that are not a JSON object are kept as text."""

    model_config = _CONFIG

    id: str
    """Empty if the model wrote the call as text."""
    tool: str
    arguments: dict[str, Any] | str
    extra_content: dict[str, Any] | None = None
    """Opaque provider data to send back with the call, such as Gemini's thought signature."""


class _Event(BaseModel):
    model_config = _CONFIG

    at: float = 0
    """The start time, in seconds since the question was asked."""
    seconds: float = 0


class Prompt(_Event):
    """A message to the model: instructions, a worked example, the question, an error or a tool's output."""

    kind: Literal["prompt"] = "prompt"
    role: Literal["system", "user", "assistant", "tool"]
    text: str


class Reply(_Event):
    """One model call. The token counts are None if the provider reports none."""

    kind: Literal["reply"] = "reply"
    text: str
    requests: list[ToolRequest] = []
    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_off: bool = False
    """Whether the reply was truncated at the output token limit."""
    error: str | None = None
    """The provider's message, if it could not parse the model's tool call."""


class ToolCall(_Event):
    """One MCP tool call, with its structured result or its error."""

    kind: Literal["tool_call"] = "tool_call"
    tool: str
    arguments: dict[str, Any]
    cpgql: str | None = None
    result: dict[str, Any] | None = None
    error: str | None = None
    error_kind: str | None = None


class HostToolCall(ToolCall):
    """A tool call that `lessmore-mcp --trace` recorded."""

    started: str
    host: str


class Notice(_Event):
    """An action of the client itself, such as a retry after a rate limit."""

    kind: Literal["notice"] = "notice"
    text: str


type Event = Annotated[Prompt | Reply | ToolCall | Notice, Field(discriminator="kind")]

EVENT_LIST: TypeAdapter[list[Event]] = TypeAdapter(list[Event], config=_CONFIG)
"""Converts a trace to and from the plain JSON that a trial stores."""


def parse_event(record: Record) -> Event:
    try:
        if "host" in record.fields:
            return HostToolCall.model_validate(record.fields)
        return EVENT_LIST.validate_python([record.fields])[0]
    except ValidationError as error:
        raise DocumentError(
            f"{record.location} is not a trace event: {format_validation_error(error)}"
        ) from error


def read_events(path: Path) -> list[Event]:
    return [parse_event(record) for record in JsonLinesReader(path).read_records()]


class TraceWriter:
    """Appends events to a file. Results quote source code, so a new file is readable by its owner only."""

    def __init__(self, path: Path) -> None:
        """Fails if `path` is not writable, or if its first record is not a trace event."""
        self._path = path
        open_for_append(path, private=True).close()
        try:
            if first_record := next(JsonLinesReader(path).read_records(), None):
                parse_event(first_record)
        except DocumentError as error:
            raise DocumentError(f"{path} is not a trace of this version. Choose another file.") from error

    def append(self, event: Event) -> None:
        append_record(self._path, {"kind": event.kind, **event.model_dump(exclude_unset=True)}, private=True)
