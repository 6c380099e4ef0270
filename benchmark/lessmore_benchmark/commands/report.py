"""Build the paper's tables and figures from result files.

Several files are merged, and a trial that occurs more than once counts once.
"""

import argparse
import sys
from pathlib import Path

lazy from rich.console import Console

from lessmore_client.rendering.escaping import escape_control_characters
lazy from lessmore_analysis import export
lazy from lessmore_analysis.formats.terminal import TerminalReport
lazy from lessmore_analysis.report import build_report
lazy from lessmore_benchmark.observations import build_observation
lazy from lessmore_ir.formats.trials import deduplicate_trials, read_trials


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="a result file of `lessmore-eval run`"
    )
    parser.add_argument(
        "--format",
        choices=["terminal", "markdown", "html", "csv", "json", "latex"],
        default="terminal",
        help="the format to print (default: terminal)",
    )
    parser.add_argument(
        "--only",
        metavar="NAME",
        help="print one table or figure, such as results, findings, tasks or tests; as CSV also trials",
    )
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="also write the report here, in every format"
    )


def run_command(arguments: argparse.Namespace) -> int:
    observations = list(map(build_observation, deduplicate_trials(read_trials(*arguments.files))))
    report = build_report(observations)
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
        for name, text in export.render_all_files(report, observations).items():
            # Without a byte order mark, Excel decodes a CSV file with the local code page.
            encoding = "utf-8-sig" if name.endswith(".csv") else "utf-8"
            (arguments.output / name).write_text(escape_control_characters(text), encoding=encoding)
    if arguments.format == "terminal":
        Console().print(
            TerminalReport(export.select_block(report, arguments.only), escape_control_characters)
        )
    else:
        text = export.render_file(report, observations, arguments.format, arguments.only)
        sys.stdout.buffer.write(escape_control_characters(text).encode())
    if arguments.output:
        print(f"Wrote {arguments.output / export.HTML_FILE_NAME} and the files beside it.", file=sys.stderr)
    return 0
