"""The arguments of a command that takes one project."""

import argparse
from pathlib import Path


def add_project_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="DIR", help="a source directory, or a cpg.bin")


def add_project_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--language", help="the language to analyse (default: the one with the most files)")
