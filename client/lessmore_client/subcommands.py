"""Builds a command with one subcommand for each module of a package.

Each module has a docstring, `configure_parser(parser)` and `run_command(arguments)`, which returns the exit
status. Its slow imports are lazy, so that `--help` does not load them.
"""

import argparse
import importlib
import inspect
import os
import pkgutil
import sys
from collections.abc import Sequence
from types import ModuleType

from lessmore_client.errors import UserError, get_first_leaf
from lessmore_client.rendering.escaping import escape_control_characters
from lessmore_ir.errors import DocumentError

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130
USER_ERRORS = (UserError, DocumentError, OSError)
"""Errors that are printed as a message, without a traceback."""


def build_command_parser(program: str, description: str, package: ModuleType) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program, description=description)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module_info in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{module_info.name}")
        docstring = inspect.getdoc(module) or ""
        subparser = subparsers.add_parser(
            module_info.name, help=docstring.partition("\n")[0], description=docstring
        )
        module.configure_parser(subparser)
        subparser.set_defaults(run_command=module.run_command)
    return parser


def run_subcommand(
    parser: argparse.ArgumentParser,
    argv: Sequence[str] | None,
    user_errors: tuple[type[Exception], ...] = USER_ERRORS,
) -> int:
    arguments = parser.parse_args(argv)
    status = EXIT_ERROR
    # A task group wraps the errors of its tasks in exception groups.
    try:
        status = arguments.run_command(arguments)
    except* BrokenPipeError:
        # The reader, such as `head`, closed the pipe. The flush at exit would otherwise fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except* user_errors as group:
        print(f"{parser.prog}: {escape_control_characters(str(get_first_leaf(group)))}", file=sys.stderr)
    except* KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    return status


def parse_positive_int(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a positive integer, got {text!r}")
    return int(text)
