"""Classifies a provider's HTTP error response. Status codes alone do not suffice: providers differ."""

import re
from collections.abc import Mapping

from lessmore_client.models.errors import (
    AccessDeniedError,
    ContextLengthError,
    FieldUnsupportedError,
    MalformedToolCallError,
    ProviderError,
    RetryableError,
    ToolsUnsupportedError,
)
from lessmore_ir.retry_after import parse_retry_after

_ADVICE_BY_STATUS = {
    401: "The token is missing or wrong.",
    402: "The account is out of credit.",
    403: "The token may not use this model.",
    404: "Check the model name, and the endpoint's path, which usually ends in /v1.",
}
_MAX_QUOTED_CHARACTERS = 300

# OpenAI reports an exhausted account with status 429.
_QUOTA_EXHAUSTED = re.compile(r"insufficient_quota")
# Ollama and llama.cpp report these with status 500, Groq with 400.
_MALFORMED_TOOL_CALL = re.compile(r"(error parsing|failed to parse) tool call|tool_use_failed", re.IGNORECASE)
# llama.cpp reports this with status 500.
_JINJA_REQUIRED = re.compile(r"requires --jinja")
_CONTEXT_EXCEEDED = re.compile(
    r"context[ _](size|length|window)|maximum model length|max_new_tokens", re.IGNORECASE
)
# OpenAI's reasoning models.
_UNSUPPORTED_FIELD = re.compile(r"Unsupported (?:parameter|value): '(max_tokens|temperature)'")
_TOOLS_UNSUPPORTED = re.compile(r"\btool|function.call", re.IGNORECASE)


def classify_error_response(status: int, body: str, headers: Mapping[str, str]) -> Exception:
    """The message quotes `body`, so the caller must have removed secrets from it."""
    message = f"The provider answered {status}: {' '.join(body.split())[:_MAX_QUOTED_CHARACTERS]}"
    if advice := _ADVICE_BY_STATUS.get(402 if status == 429 and _QUOTA_EXHAUSTED.search(body) else status):
        return AccessDeniedError(f"{message}\n{advice}")
    if _MALFORMED_TOOL_CALL.search(body):
        return MalformedToolCallError(message)
    if _JINJA_REQUIRED.search(body):
        return ToolsUnsupportedError(message)
    if status == 413 or (status != 429 and _CONTEXT_EXCEEDED.search(body)):
        return ContextLengthError(message)
    if status in (408, 429) or status >= 500:
        return RetryableError(message, parse_retry_after(headers))
    if unsupported_field := _UNSUPPORTED_FIELD.search(body):
        return FieldUnsupportedError(message, unsupported_field[1])
    return ToolsUnsupportedError(message) if _TOOLS_UNSUPPORTED.search(body) else ProviderError(message)
