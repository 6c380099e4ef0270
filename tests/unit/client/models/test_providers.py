import argparse
import time
from email.utils import formatdate

import httpx2
import pytest

from lessmore_client.errors import UserError
from lessmore_client.models.completions import build_assistant_message
from lessmore_client.models.errors import AccessDeniedError, ContextLengthError, ProviderError
from lessmore_client.models.model import Model
from lessmore_client.models.options import add_provider_options, connect_to_provider
from lessmore_ir.formats.parameters import Parameters
from tests.support.scripted_model import (
    Response,
    build_error_response,
    build_text_response,
    build_tool_call_response,
)

pytestmark = pytest.mark.anyio

HUB_TOKEN = "hf_testtoken"
KEY = "endpoint-key"
HELLO = [{"role": "user", "content": "Hello"}]


def connect_with_options(*options):
    parser = argparse.ArgumentParser()
    add_provider_options(parser)
    return connect_to_provider(parser.parse_args(options))


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", HUB_TOKEN)
    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.delenv("LESSMORE_ENDPOINT", raising=False)


@pytest.fixture
def hub_on_loopback(monkeypatch, scripted_model):
    """Sends all of huggingface_hub's requests to the scripted server."""

    async def redirect_request(request):
        assert request.url.host == "router.huggingface.co"
        request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=scripted_model.server_port)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(
        "huggingface_hub.utils._http._GLOBAL_ASYNC_CLIENT_FACTORY",
        lambda: httpx2.AsyncClient(event_hooks={"request": [redirect_request]}, trust_env=False),
    )


@pytest.fixture(params=["endpoint", "hub"])
async def model(request, scripted_model, hub_on_loopback):
    options = (
        ["--endpoint", scripted_model.url, "--key-from", "MY_KEY"] if request.param == "endpoint" else []
    )
    async with connect_with_options(*options) as provider:
        yield Model("maker/model:together", provider, Parameters(max_output_tokens=64))


@pytest.fixture
def delays(monkeypatch):
    """The retry delays in seconds, which are recorded instead of slept."""
    recorded_delays = []

    async def sleep(seconds):
        recorded_delays.append(seconds)

    monkeypatch.setattr("lessmore_client.models.model.sleep", sleep)
    return recorded_delays


async def request_reply(model, **options):
    return await model.request_reply(HELLO, 43, lambda notice: None, **options)


async def test_a_request_carries_the_seed_and_the_schema_in_the_standard_form(model, scripted_model):
    scripted_model.set_responses("{}")
    reply = await request_reply(model, schema={"type": "object"})
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("{}", 100, 10)
    expected_fields = {
        "model": "maker/model:together",
        "messages": HELLO,
        "seed": 43,
        "temperature": 0,
        "max_tokens": 64,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "query", "schema": {"type": "object"}},
        },
    }
    assert scripted_model.requests[0].items() >= expected_fields.items()


@pytest.mark.parametrize("arguments", ['{"name": "f"}', {"name": "f"}])
async def test_tool_arguments_may_be_text_or_an_object(model, scripted_model, arguments):
    scripted_model.set_responses(
        build_text_response(None, tool_calls=[{"function": {"name": "find_calls", "arguments": arguments}}])
    )
    [request] = (await request_reply(model)).requests
    assert (request.tool, request.arguments) == ("find_calls", {"name": "f"})
    assert request.id


async def test_a_retry_waits_for_retry_after(model, scripted_model, delays):
    retry_date = formatdate(time.time() + 60, usegmt=True)
    scripted_model.set_responses(
        build_error_response(429, retry_after="7"), build_error_response(503, retry_after=retry_date), "Hi"
    )
    assert (await request_reply(model)).text == "Hi"
    assert delays == [7, pytest.approx(50, abs=10)]


async def test_the_retry_delays_grow_and_then_the_call_fails(model, scripted_model, delays):
    scripted_model.script = lambda request: Response(b"Bad gateway", 502)
    with pytest.raises(ProviderError, match="502: Bad gateway"):
        await request_reply(model)
    assert len(delays) == 6
    assert delays == sorted(delays)
    assert delays[-1] >= 16


async def test_a_retry_after_of_hours_is_an_error(model, scripted_model, delays):
    scripted_model.set_responses(build_error_response(429, retry_after="7200"))
    with pytest.raises(ProviderError, match="120 minutes"):
        await request_reply(model)
    assert not delays


@pytest.mark.parametrize(("status", "advice"), [(401, "token is missing or wrong"), (402, "out of credit")])
async def test_denied_access_is_not_retried_and_the_error_omits_the_token(
    model, scripted_model, status, advice
):
    scripted_model.script = lambda request: build_error_response(
        status, f"Rejected {scripted_model.headers[0]['Authorization']}"
    )
    with pytest.raises(AccessDeniedError, match=advice) as error:
        await request_reply(model)
    assert "Rejected Bearer [token]" in str(error.value)
    assert len(scripted_model.requests) == 1


@pytest.mark.parametrize(
    "message",
    [
        "request (9000 tokens) exceeds the available context size (8192 tokens)",
        "This model's maximum context length is 8192 tokens.",
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
    ],
    ids=["llama.cpp", "OpenAI", "vLLM"],
)
async def test_an_exceeded_context_length_is_recognised(model, scripted_model, message):
    scripted_model.set_responses(build_error_response(400, message))
    with pytest.raises(ContextLengthError):
        await request_reply(model)


async def test_a_prompt_that_ollama_truncated_exceeds_the_context_length(model, scripted_model):
    response = build_text_response("Hi")
    scripted_model.script = lambda request: response
    assert (await request_reply(model, min_input_tokens=5000)).text == "Hi"
    response.body["system_fingerprint"] = "fp_ollama"
    assert (await request_reply(model, min_input_tokens=100)).text == "Hi"
    with pytest.raises(ContextLengthError, match="OLLAMA_CONTEXT_LENGTH"):
        await request_reply(model, min_input_tokens=5000)


async def test_an_exhausted_quota_is_not_retried(model, scripted_model):
    scripted_model.set_responses(
        build_error_response(429, "You exceeded your current quota.", code="insufficient_quota")
    )
    with pytest.raises(AccessDeniedError, match="out of credit"):
        await request_reply(model)


def respond_as_reasoning_model(request):
    if "max_tokens" in request:
        return build_error_response(
            400, "Unsupported parameter: 'max_tokens' is not supported with this model."
        )
    if "temperature" in request:
        return build_error_response(
            400, "Unsupported value: 'temperature' does not support 0 with this model."
        )
    return build_text_response("Hi")


async def test_the_request_is_adapted_once_to_a_reasoning_model(model, scripted_model):
    scripted_model.script = respond_as_reasoning_model
    assert [(await request_reply(model)).text for _ in range(2)] == ["Hi", "Hi"]
    assert len(scripted_model.requests) == 4
    assert scripted_model.requests[-1]["max_completion_tokens"] == 64
    assert model.unsupported_fields == {"max_tokens", "temperature"}


async def test_a_temperature_that_the_user_chose_is_never_dropped(model, scripted_model):
    scripted_model.script = respond_as_reasoning_model
    model.temperature = 0.7
    with pytest.raises(ProviderError, match="'temperature'"):
        await request_reply(model)


async def test_extra_request_fields_are_added_and_null_removes_a_field(model, scripted_model):
    scripted_model.set_responses("Hi")
    model.parameters = Parameters(request_fields={"top_k": 5, "seed": None})
    await request_reply(model)
    assert scripted_model.requests[0]["top_k"] == 5
    assert "seed" not in scripted_model.requests[0]


@pytest.mark.parametrize("model", ["endpoint"], indirect=True)  # Hugging Face does not serve Gemini.
async def test_geminis_thought_signature_is_sent_back_with_its_tool_call(model, scripted_model):
    tool_call = {
        "id": "1",
        "type": "function",
        "function": {"name": "find_calls", "arguments": "{}"},
        "extra_content": {"google": {"thought_signature": "c2ln"}},
    }
    scripted_model.set_responses(build_text_response(None, tool_calls=[tool_call]), "Hi")
    message = build_assistant_message(await request_reply(model))
    await model.request_reply([*HELLO, message], 43, lambda notice: None)
    assert scripted_model.get_last_message()["tool_calls"] == [tool_call]


async def test_a_tool_call_that_the_provider_could_not_parse_is_recovered(model, scripted_model):
    generated_text = '<function=find_calls{"name": "exec"}</function>'
    scripted_model.set_responses(
        Response({"error": {"code": "tool_use_failed", "failed_generation": generated_text}}, 400)
    )
    assert (await request_reply(model)).text == generated_text


@pytest.mark.parametrize("body", [b"<html>", {"choices": []}, [], {"choices": [{"message": {"content": 3}}]}])
async def test_a_body_that_is_not_a_completion_is_a_provider_error(model, scripted_model, delays, body):
    scripted_model.script = lambda request: Response(body)
    with pytest.raises(ProviderError):
        await request_reply(model)


@pytest.mark.parametrize(
    ("response", "supports_tools"),
    [
        (build_tool_call_response("read_station_clock"), True),
        (build_text_response("<function=read_station_clock>{}</function>"), True),
        (build_text_response("I cannot tell the time."), False),
        (build_error_response(400, "smollm does not support tools"), False),
        (build_error_response(500, "tools param requires --jinja flag"), False),
        (
            build_error_response(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
            True,
        ),
    ],
)
async def test_the_probe_detects_whether_a_provider_supports_tools(
    model, scripted_model, delays, response, supports_tools
):
    scripted_model.probe_response = response
    assert await model.supports_tools(lambda notice: None) is supports_tools
    assert not delays


async def test_each_token_is_sent_only_to_its_own_provider(scripted_model, hub_on_loopback):
    scripted_model.set_responses("1", "2", "3")
    for options in (
        [],
        ["--endpoint", scripted_model.url],
        ["--endpoint", scripted_model.url, "--key-from", "MY_KEY"],
    ):
        async with connect_with_options(*options) as provider:
            await request_reply(Model("maker/model:together", provider, Parameters(max_output_tokens=64)))
    assert [headers["Authorization"] for headers in scripted_model.headers] == [
        f"Bearer {HUB_TOKEN}",
        None,
        f"Bearer {KEY}",
    ]


def test_a_key_passed_instead_of_its_variable_name_is_not_echoed(scripted_model):
    with pytest.raises(UserError, match="environment variable") as error:
        connect_with_options("--endpoint", scripted_model.url, "--key-from", "sk-secret")
    assert "sk-secret" not in str(error.value)
