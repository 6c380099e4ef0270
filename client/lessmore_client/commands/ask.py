"""Ask a question in natural language. A language model writes the query, and the graph answers it."""

import argparse
import os
from pathlib import Path

lazy import anyio

from lessmore_client.agents.options import add_parameter_options
from lessmore_client.agents.question import Architecture, Condition
from lessmore_client.arguments.project import add_project_arguments
from lessmore_client.errors import UserError
from lessmore_client.models.options import PAPER_MODELS, add_provider_options, get_default_models
lazy from lessmore_client.agents.ask_command import ask_question


def configure_parser(parser: argparse.ArgumentParser) -> None:
    add_project_arguments(parser)
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument(
        "--architecture",
        choices=list(map(str, Architecture)),
        default=Architecture.STRUCTURED,
        help="A1 writes CPGQL, A2 a structured query (default), A2c the same with constrained decoding,"
        " and A3 calls tools",
    )
    parser.add_argument(
        "--condition", choices=list(map(str, Condition)), default=Condition.ASSISTED, help="default: assisted"
    )
    parser.add_argument(
        "--model",
        default=os.environ.get("LESSMORE_MODEL"),
        help=f"default: $LESSMORE_MODEL, else {PAPER_MODELS[0]}",
    )
    add_provider_options(parser)
    parser.add_argument("--server", metavar="URL", help="a running lessmore-mcp that serves DIR")
    parser.add_argument(
        "--json", action="store_true", help="print the query, its CPGQL and the answer as JSON"
    )
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="add the query to a file for `scan --queries`"
    )
    parser.add_argument("--name", help="the name of the saved query")
    parser.add_argument("--trace", type=Path, metavar="FILE", help="append every step, for `lessmore trace`")
    add_parameter_options(parser)


def run_command(arguments: argparse.Namespace) -> int:
    if not arguments.question.strip():
        raise UserError("The question is empty.")
    if arguments.save and arguments.architecture not in (Architecture.STRUCTURED, Architecture.CONSTRAINED):
        raise UserError("Only a structured query can be saved: use --architecture A2 or A2c.")
    if arguments.name and not arguments.save:
        raise UserError("--name requires --save FILE.")
    arguments.model = arguments.model or get_default_models(arguments)[0]
    anyio.run(ask_question, arguments)
    return 0
