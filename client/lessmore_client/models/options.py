"""The command-line options that select a provider."""

import argparse
import os
from contextlib import AbstractAsyncContextManager
from urllib.parse import urlsplit

from lessmore_client.errors import UserError
from lessmore_client.subcommands import parse_positive_int
lazy from lessmore_client.models.providers import Provider, connect_to_endpoint, connect_to_hugging_face

PAPER_MODELS = (
    "Qwen/Qwen2.5-72B-Instruct",
    "meta-llama/Llama-3.3-70B-Instruct",
    "Qwen/Qwen2.5-7B-Instruct",
    "meta-llama/Llama-3.1-8B-Instruct",
)


def add_provider_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--endpoint",
        type=_parse_endpoint_url,
        default=os.environ.get("LESSMORE_ENDPOINT") or None,
        metavar="URL",
        help="an OpenAI-compatible API, such as http://127.0.0.1:8080/v1"
        " (default: $LESSMORE_ENDPOINT, else Hugging Face Inference)",
    )
    parser.add_argument(
        "--key-from", metavar="VARIABLE", help="the environment variable that holds the endpoint's API key"
    )
    parser.add_argument(
        "--model-timeout",
        type=parse_positive_int,
        default=300,
        metavar="SECONDS",
        help="timeout of each reply (default: %(default)s)",
    )


def connect_to_provider(arguments: argparse.Namespace) -> AbstractAsyncContextManager[Provider]:
    """An endpoint receives only the key that `--key-from` names, never the Hugging Face token."""
    if arguments.endpoint:
        api_key = _read_api_key(arguments.key_from) if arguments.key_from else None
        return connect_to_endpoint(arguments.endpoint, api_key, arguments.model_timeout)
    if arguments.key_from:
        raise UserError("--key-from requires --endpoint. The Hugging Face token is read from HF_TOKEN.")
    return connect_to_hugging_face(arguments.model_timeout)


def get_default_models(arguments: argparse.Namespace) -> tuple[str, ...]:
    """A local server accepts any model name, so its results could be mistaken for those of a paper model."""
    if arguments.endpoint:
        raise UserError("--endpoint requires the name of the model that it serves: --model NAME.")
    return PAPER_MODELS


def _read_api_key(variable_name: str) -> str:
    api_key = os.environ.get(variable_name, "").strip()
    if not (api_key and api_key.isascii() and api_key.isprintable()):
        # The message omits the argument, which may be the key itself.
        raise UserError("--key-from takes the name of an environment variable that holds an API key.")
    return api_key


def _parse_endpoint_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise argparse.ArgumentTypeError("expected a URL such as http://127.0.0.1:8080/v1")
    return text.rstrip("/").removesuffix("/chat/completions")
