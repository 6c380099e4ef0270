"""The `lessmore-eval` command."""

import argparse
from collections.abc import Sequence

from lessmore_analysis.errors import ReportError
from lessmore_benchmark import commands
from lessmore_client.subcommands import USER_ERRORS, build_command_parser, run_subcommand


def build_parser() -> argparse.ArgumentParser:
    return build_command_parser(
        "lessmore-eval", "Rerun the experiment, and measure against stock Joern.", commands
    )


def main(argv: Sequence[str] | None = None) -> int:
    return run_subcommand(build_parser(), argv, (*USER_ERRORS, ReportError))
