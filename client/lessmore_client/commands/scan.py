"""Find injection flaws in every supported language of a project, or run saved queries as checks.

Exit status: 0 for no findings, 1 for findings, 2 if the scan or a check failed, 3 for no findings in an
incomplete scan, such as one that could not read or parse some of the source.
"""

import argparse
import json
from pathlib import Path

lazy import anyio

from lessmore_client.arguments.project import add_project_argument
from lessmore_client.connection.project import LONG_TIMEOUT_OPTIONS, connect_to_project
from lessmore_client.errors import UserError
from lessmore_client.scan.severity import SEVERITIES, SEVERITY_BY_LEVEL
lazy from lessmore_client.rendering.console import create_console
lazy from lessmore_client.rendering.progress import show_progress_bar
lazy from lessmore_client.saved_queries import load_queries
lazy from lessmore_client.scan.baseline import load_baseline
lazy from lessmore_client.scan.exit_status import get_exit_status
lazy from lessmore_client.scan.json_report import build_json_report
lazy from lessmore_client.scan.results import Scan
lazy from lessmore_client.scan.runner import ScanOptions, scan_project
lazy from lessmore_client.scan.sarif import build_sarif_log
lazy from lessmore_client.scan.text_report import print_omissions, print_report


def configure_parser(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    for flag, metavar, help_text in (
        ("--language", "LANGUAGES", "scan only these languages (default: every supported one)"),
        ("--only", "CHECKS", "run only these checks, such as sql,xss"),
        ("--skip", "CHECKS", "skip these checks, such as log,session"),
    ):
        parser.add_argument(
            flag,
            action="extend",
            type=_parse_names,
            default=[],
            metavar=metavar,
            help=help_text,
        )
    parser.add_argument(
        "--queries", type=Path, metavar="FILE", help="run these saved queries, not the presets"
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="use FILE instead of the project's lessmore.toml"
    )
    parser.add_argument(
        "--library", action="store_true", help="treat the public API as input, even if there are entry points"
    )
    parser.add_argument("--no-suppressions", action="store_true", help="disregard lessmore-ignore comments")
    parser.add_argument(
        "--baseline", type=Path, metavar="FILE", help="an earlier JSON report, whose findings do not count"
    )
    parser.add_argument(
        "--fail-on",
        choices=[*SEVERITIES, *SEVERITY_BY_LEVEL],
        default="low",
        metavar="LEVEL",
        help=f"the lowest severity that gives exit status 1: {', '.join(SEVERITIES)} (default: low)",
    )
    parser.add_argument("--format", choices=["text", "json", "sarif"], default="text")


def _parse_names(text: str) -> list[str]:
    """Rejects an empty name, which an unset shell variable produces, so that it cannot narrow a scan."""
    names = [name.strip() for name in text.split(",")]
    if not all(names):
        raise argparse.ArgumentTypeError(f"expected names separated by commas, got {text!r}")
    return names


def run_command(arguments: argparse.Namespace) -> int:
    scan = anyio.run(_run_scan, arguments)
    if arguments.format == "text":
        print_report(create_console(), scan)
    else:
        report = (
            build_sarif_log(scan, arguments.queries)
            if arguments.format == "sarif"
            else build_json_report(scan)
        )
        print(json.dumps(report, indent=2))
        print_omissions(create_console(stderr=True), scan)
    return get_exit_status(scan, SEVERITY_BY_LEVEL.get(arguments.fail_on, arguments.fail_on))


async def _run_scan(arguments: argparse.Namespace) -> Scan:
    saved_queries = load_queries(arguments.queries) if arguments.queries else None
    baseline = load_baseline(arguments.baseline) if arguments.baseline else None
    if arguments.language and arguments.project.is_file():
        raise UserError(f"--language applies to a source directory, and {arguments.project} is a file.")
    server_options = [*LONG_TIMEOUT_OPTIONS]
    if arguments.config:
        if not arguments.config.is_file():
            raise UserError(f"--config {arguments.config} is not a regular file.")
        server_options.append(f"--config={arguments.config.resolve()}")
    async with connect_to_project(arguments.project, *server_options) as connection:
        options = ScanOptions(
            languages=arguments.language,
            saved_queries=saved_queries,
            only=arguments.only,
            skip=arguments.skip,
            baseline=baseline,
            is_library=arguments.library,
            honour_ignore_comments=not arguments.no_suppressions,
        )
        with show_progress_bar() as on_progress:
            return await scan_project(connection, arguments.project.resolve(), options, on_progress)
