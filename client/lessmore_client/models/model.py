"""One model behind a provider: builds each request, retries it, and parses the reply."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from anyio import Lock, sleep
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential_jitter,
)

from lessmore_client.models.completions import JsonObject, parse_completion
from lessmore_client.models.errors import (
    FieldUnsupportedError,
    MalformedToolCallError,
    ProviderError,
    RetryableError,
    ToolsUnsupportedError,
)
from lessmore_client.models.providers import Provider
from lessmore_ir.formats.parameters import DEFAULT_PARAMETERS, Parameters
from lessmore_ir.formats.trace import Notice, Reply

type NoticeCallback = Callable[[Notice], None]

_MAX_REQUEST_ATTEMPTS = 7
_MAX_RETRY_DELAY_SECONDS = 600
# The jitter keeps concurrent trials from retrying at the same moment.
_BACKOFF = wait_exponential_jitter(jitter=0.5)
_PROBE_TOOL: JsonObject = {
    "name": "read_station_clock",
    "description": "Tells the time.",
    "parameters": {"type": "object", "properties": {}},
}


@dataclass
class Model:
    name: str
    provider: Provider
    parameters: Parameters = DEFAULT_PARAMETERS
    temperature: float = 0
    unsupported_fields: set[str] = field(default_factory=set)
    """The request fields that the provider has rejected for this model, and that later requests omit."""
    _supports_tools: bool | None = None
    _probe_lock: Lock = field(default_factory=Lock)

    @property
    def tool_mode(self) -> str | None:
        """`native` or `text`, once `supports_tools` has probed the provider."""
        return {True: "native", False: "text", None: None}[self._supports_tools]

    async def request_reply(
        self,
        messages: Sequence[JsonObject],
        seed: int,
        on_notice: NoticeCallback,
        tools: Sequence[JsonObject] = (),
        schema: JsonObject | None = None,
        min_input_tokens: int = 0,
    ) -> Reply:
        """`schema` constrains decoding. The reply's `seconds` excludes rejected requests and retry delays."""
        while True:
            request = self._build_request(messages, seed, tools, schema)
            try:
                return await self._post_with_retries(request, on_notice, min_input_tokens)
            except FieldUnsupportedError as error:
                # Only Lessmore's own defaults may be dropped, not a value that the user has chosen.
                name = error.field_name
                is_chosen = name in self.parameters.request_fields or (
                    name == "temperature" and self.temperature
                )
                if is_chosen or name not in request:
                    raise
                self.unsupported_fields.add(name)
                on_notice(Notice(text=f"{error} Retrying without `{name}`."))

    async def supports_tools(self, on_notice: NoticeCallback) -> bool:
        """Some providers drop `tools` silently. Only a model that received the probe tool knows its name."""
        async with self._probe_lock:
            if self._supports_tools is None:
                question = {"role": "user", "content": "Call your tool to find out the time."}
                try:
                    reply = await self.request_reply([question], 0, on_notice, tools=[_PROBE_TOOL])
                    self._supports_tools = (
                        bool(reply.requests or reply.error) or _PROBE_TOOL["name"] in reply.text
                    )
                except ToolsUnsupportedError:
                    self._supports_tools = False
            return self._supports_tools

    def _build_request(
        self,
        messages: Sequence[JsonObject],
        seed: int,
        tools: Sequence[JsonObject],
        schema: JsonObject | None,
    ) -> JsonObject:
        token_limit_field = (
            "max_completion_tokens" if "max_tokens" in self.unsupported_fields else "max_tokens"
        )
        request: JsonObject = {
            "model": self.name,
            "messages": list(messages),
            "temperature": None if "temperature" in self.unsupported_fields else self.temperature,
            "seed": seed,
            token_limit_field: self.parameters.max_output_tokens,
            "tools": [{"type": "function", "function": tool} for tool in tools] or None,
            "response_format": schema
            and {"type": "json_schema", "json_schema": {"name": "query", "schema": schema}},
            **self.parameters.request_fields,
        }
        return {name: value for name, value in request.items() if value is not None}

    async def _post_with_retries(
        self, request: JsonObject, on_notice: NoticeCallback, min_input_tokens: int
    ) -> Reply:
        def report_retry(state: RetryCallState) -> None:
            seconds = state.upcoming_sleep
            on_notice(Notice(text=f"{_get_error(state)} Retrying in {seconds:.0f} s.", seconds=seconds))

        retrying = AsyncRetrying(
            sleep=sleep,
            retry=retry_if_exception_type(RetryableError),
            stop=stop_after_attempt(_MAX_REQUEST_ATTEMPTS),
            wait=_compute_retry_delay,
            before_sleep=report_retry,
            reraise=True,
        )
        return await retrying(self._post, request, min_input_tokens)

    async def _post(self, request: JsonObject, min_input_tokens: int) -> Reply:
        start_time = time.monotonic()
        try:
            reply = parse_completion(await self.provider(request), min_input_tokens)
        except MalformedToolCallError as error:
            reply = Reply(text="", error=str(error))
        reply.seconds = time.monotonic() - start_time
        return reply


def _get_error(state: RetryCallState) -> RetryableError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, RetryableError)
    return error


def _compute_retry_delay(state: RetryCallState) -> float:
    error = _get_error(state)
    if (seconds := error.retry_after_seconds) is None:
        return _BACKOFF(state)
    if seconds > _MAX_RETRY_DELAY_SECONDS:
        raise ProviderError(f"{error}\nIts Retry-After is {seconds / 60:.0f} minutes.") from error
    return seconds
