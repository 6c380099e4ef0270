"""The command-line options that select tasks: `--suite`, `--only` and `--corpus`."""

import argparse
from pathlib import Path

lazy from lessmore_benchmark.tasks import Suite, load_suites


def add_task_options(parser: argparse.ArgumentParser, default_suites: list[str]) -> None:
    add_suite_options(parser, default_suites)
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], metavar="NAME", help="task ids, tiers or corpora"
    )


def add_suite_options(parser: argparse.ArgumentParser, default_suites: list[str]) -> None:
    parser.add_argument(
        "--suite",
        nargs="+",
        action="extend",
        help=f"a built-in suite, a TOML file or a directory of them (default: {' '.join(default_suites)})",
    )
    parser.add_argument(
        "--corpus",
        type=_parse_local_copy,
        action="append",
        default=[],
        metavar="NAME=DIR",
        help="use this copy of a corpus instead of downloading it",
    )
    parser.set_defaults(default_suites=default_suites, only=[])


def load_selected_suite(arguments: argparse.Namespace) -> Suite:
    return load_suites(arguments.suite or arguments.default_suites).select_tasks(arguments.only)


def _parse_local_copy(text: str) -> tuple[str, Path]:
    name, _, directory = text.partition("=")
    if not name or not directory:
        raise argparse.ArgumentTypeError(f"expected NAME=DIR, not {text!r}")
    return name, Path(directory).expanduser()
