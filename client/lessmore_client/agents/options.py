"""The command-line options that set an architecture's parameters."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from lessmore_client.subcommands import parse_positive_int
from lessmore_ir.formats.parameters import DEFAULT_PARAMETERS, Parameters
lazy from lessmore_client.agents.prompts import read_template_overrides
lazy from lessmore_ir.formats.trials import hash_text

_RESERVED_REQUEST_FIELDS = ("model", "messages", "stream")


def add_parameter_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("parameters", "The defaults are the paper's.")
    group.add_argument(
        "--temperature", type=_parse_temperature, default=0.0, metavar="T", help="for sampling (default: 0)"
    )
    for name, parse_value, metavar, description in [
        ("max_output_tokens", parse_positive_int, "N", "tokens in each reply"),
        ("max_tool_output", parse_positive_int, "CHARACTERS", "length of each tool result that A3 reads"),
        ("max_attempts", parse_positive_int, "N", "attempts of A1, A2 and A2c"),
        ("max_steps", parse_positive_int, "N", "steps of A3"),
        ("examples", _parse_count, "N", "worked examples, in the prompts that have any"),
    ]:
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=parse_value,
            default=getattr(DEFAULT_PARAMETERS, name),
            metavar=metavar,
            help=f"{description} (default: %(default)s)",
        )
    group.add_argument(
        "--prompts",
        type=Path,
        metavar="DIR",
        help="files that replace the prompt templates of the same names",
    )
    group.add_argument(
        "--request-fields",
        type=_parse_request_fields,
        default={},
        metavar="JSON",
        help="""extra fields of each request, such as '{"top_p": 0.9}'; null removes a field""",
    )


def read_parameters(arguments: argparse.Namespace) -> tuple[Parameters, dict[str, str]]:
    """Also returns the text of each file in `--prompts`, by file name."""
    overrides = read_template_overrides(arguments.prompts) if arguments.prompts else {}
    file_hashes = {name: hash_text(text) for name, text in overrides.items()}
    return Parameters.from_settings(vars(arguments) | {"prompt_files": file_hashes}), overrides


def _parse_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a non-negative integer, not {text!r}")
    return int(text)


def _parse_temperature(text: str) -> float:
    try:
        temperature = float(text)
    except ValueError:
        temperature = math.nan
    if not 0 <= temperature < math.inf:
        raise argparse.ArgumentTypeError(f"expected a non-negative number, not {text!r}")
    return temperature


def _parse_request_fields(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
        json.dumps(fields, allow_nan=False)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"expected a JSON object: {error}") from error
    if not isinstance(fields, dict) or fields.keys() & _RESERVED_REQUEST_FIELDS:
        raise argparse.ArgumentTypeError(
            f"expected a JSON object without {', '.join(_RESERVED_REQUEST_FIELDS)}"
        )
    return fields
