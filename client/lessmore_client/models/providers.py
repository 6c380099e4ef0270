"""Posts a chat completion request to Hugging Face Inference or to an OpenAI-compatible endpoint."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
lazy import huggingface_hub
lazy from huggingface_hub.errors import HfHubHTTPError, InferenceTimeoutError

from lessmore_client.models.error_responses import classify_error_response
from lessmore_client.models.errors import AccessDeniedError, ProviderError, RetryableError

type Provider = Callable[[dict[str, Any]], Awaitable[object]]
"""Takes a request and returns the completion, both in OpenAI's format."""

_HUB_ARGUMENTS = ("model", "messages", "temperature", "seed", "max_tokens", "tools", "response_format")
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_NO_PROVIDER_MESSAGE = """\
No language model is configured. Choose one of these:
  - Hugging Face Inference: set HF_TOKEN to a token that starts with hf_, or run `hf auth login`.
  - A local model: start it with `llama-server -m MODEL.gguf -c 8192 --jinja`, then pass
    `--endpoint http://127.0.0.1:8080/v1 --model NAME`.
  - No model: `lessmore query` answers structured queries exactly. See `lessmore query --help`."""


@asynccontextmanager
async def connect_to_endpoint(
    url: str, api_key: str | None, timeout_seconds: float
) -> AsyncIterator[Provider]:
    async with httpx2.AsyncClient(
        base_url=url,
        headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
        timeout=timeout_seconds,
        # HTTP_PROXY must not receive the prompts that are meant for a local model.
        trust_env=httpx2.URL(url).host not in _LOOPBACK_HOSTS,
    ) as client:

        async def post_request(request: dict[str, Any]) -> object:
            try:
                response = await client.post("chat/completions", json=request)
                return response.json() if response.is_success else _recover_completion(response, api_key)
            except httpx2.ConnectError as error:
                raise ProviderError(
                    f"Cannot connect to {client.base_url.netloc.decode()}: {error}"
                ) from error
            except (httpx2.RequestError, ValueError) as error:
                raise RetryableError(
                    f"The provider's reply is incomplete ({type(error).__name__})."
                ) from error

        yield post_request


@asynccontextmanager
async def connect_to_hugging_face(timeout_seconds: float) -> AsyncIterator[Provider]:
    token = huggingface_hub.get_token()
    if not token or not token.startswith("hf_"):
        raise AccessDeniedError(_NO_PROVIDER_MESSAGE)
    async with huggingface_hub.AsyncInferenceClient(api_key=token, timeout=timeout_seconds) as client:

        async def post_request(request: dict[str, Any]) -> object:
            extra_body = dict(request)
            arguments = {name: extra_body.pop(name) for name in _HUB_ARGUMENTS if name in request}
            try:
                return await client.chat_completion(**arguments, extra_body=extra_body)
            except HfHubHTTPError as error:
                return _recover_completion(error.response, token)
            except (InferenceTimeoutError, httpx2.RequestError, ValueError) as error:
                raise RetryableError(f"Hugging Face returned no reply ({type(error).__name__}).") from error

        yield post_request


def _recover_completion(response: httpx2.Response, secret: str | None) -> object:
    """Some providers reject a tool call that they cannot parse, but quote it. Any other error is raised."""
    with suppress(ValueError, LookupError, TypeError):
        if generated_text := response.json()["error"]["failed_generation"]:
            return {"choices": [{"message": {"content": generated_text}}]}
    body = response.text.replace(secret, "[token]") if secret else response.text
    raise classify_error_response(response.status_code, body, response.headers)
