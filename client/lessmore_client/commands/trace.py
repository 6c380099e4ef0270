"""Browse the trials of an experiment, or the tool calls of a host.

In a terminal this is interactive, and shows new entries as they are written. In a pipe it prints them.
"""

import argparse
import sys
from pathlib import Path

lazy from lessmore_client.rendering.console import create_console
lazy from lessmore_client.viewer.app import Viewer
lazy from lessmore_client.viewer.entries import EntryReader
lazy from lessmore_client.viewer.printing import print_entries


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="the output of `lessmore-eval run` or of a --trace option"
    )
    parser.add_argument(
        "--filter", default="", metavar="TERMS", help="select entries, as in 'arch:A3 -outcome:match'"
    )
    parser.add_argument("--steps", action="store_true", help="print every prompt, reply and tool call")
    parser.add_argument("--follow", action="store_true", help="follow the newest entry, until interrupted")


def run_command(arguments: argparse.Namespace) -> int:
    reader = EntryReader(arguments.file)
    if arguments.steps or not (sys.stdout.isatty() and sys.stdin.isatty()):
        print_entries(create_console(), reader, arguments.filter, arguments.steps, arguments.follow)
        return 0
    viewer = Viewer(reader, arguments.filter, arguments.follow)
    viewer.run()
    return viewer.return_code or 0
