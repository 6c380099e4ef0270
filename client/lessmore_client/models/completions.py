"""Converts between OpenAI's chat completion format and trace events."""

import json
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from lessmore_client.models.errors import ContextLengthError, ProviderError
from lessmore_ir.formats.trace import Reply, ToolRequest

type JsonObject = dict[str, Any]

_OLLAMA_FINGERPRINT = "fp_ollama"


class _Function(BaseModel):
    name: str
    arguments: JsonObject | str | None = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function
    extra_content: JsonObject | None = None


class _Message(BaseModel):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    system_fingerprint: str | None = None


def parse_completion(body: object, min_input_tokens: int) -> Reply:
    """`min_input_tokens` is a lower bound of the prompt's length, which reveals a truncated prompt."""
    try:
        completion = _Completion.model_validate(body)
    except ValidationError as error:
        raise ProviderError("The provider's reply is not a chat completion.") from error
    choice, usage = completion.choices[0], completion.usage or _Usage()
    # Ollama drops the start of a prompt that exceeds the context, reports success, and counts the remainder.
    if (
        completion.system_fingerprint == _OLLAMA_FINGERPRINT
        and 0 < (usage.prompt_tokens or 0) < min_input_tokens
    ):
        raise ContextLengthError(
            f"Ollama truncated a prompt of at least {min_input_tokens:,} tokens to {usage.prompt_tokens:,}. "
            "Restart it with a larger OLLAMA_CONTEXT_LENGTH."
        )
    return Reply(
        text=choice.message.content or "",
        requests=[
            ToolRequest(
                id=call.id or f"call_{index}",
                tool=call.function.name,
                arguments=parse_tool_arguments(call.function.arguments),
                extra_content=call.extra_content,
            )
            for index, call in enumerate(choice.message.tool_calls or ())
        ],
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
        cut_off=choice.finish_reason == "length",
    )


def parse_tool_arguments(arguments: JsonObject | str | None) -> JsonObject | str:
    """Accepts an object or JSON text. Text that is not a JSON object is returned unchanged."""
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(arguments), dict):
                return parsed
    return arguments or {}


def build_assistant_message(reply: Reply) -> JsonObject:
    tool_calls = {"tool_calls": list(map(_build_tool_call, reply.requests))} if reply.requests else {}
    return {"role": "assistant", "content": reply.text, **tool_calls}


def _build_tool_call(request: ToolRequest) -> JsonObject:
    # Providers parse the arguments of earlier calls, and reject a conversation in which they are malformed.
    arguments = "{}" if isinstance(request.arguments, str) else json.dumps(request.arguments)
    call = {"id": request.id, "type": "function", "function": {"name": request.tool, "arguments": arguments}}
    return call | ({"extra_content": request.extra_content} if request.extra_content else {})
