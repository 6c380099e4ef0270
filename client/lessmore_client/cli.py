"""The `lessmore` command."""

import argparse
from collections.abc import Sequence

from lessmore_client import commands
from lessmore_client.subcommands import build_command_parser, run_subcommand


def build_parser() -> argparse.ArgumentParser:
    return build_command_parser("lessmore", "Ask questions about a codebase.", commands)


def main(argv: Sequence[str] | None = None) -> int:
    return run_subcommand(build_parser(), argv)
