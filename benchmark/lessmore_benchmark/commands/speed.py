"""Time Lessmore beside stock Joern, on the same graph and with their answers compared.

Prints Markdown. Run it on an idle machine. The directories are only read: edits go to a copy.
"""

import argparse
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

lazy import anyio

from lessmore_benchmark.speed.options import INTERFACES, PROJECT_SECTIONS, SECTIONS, Options
from lessmore_client.errors import UserError
from lessmore_client.rendering.escaping import escape_control_characters
from lessmore_client.subcommands import parse_positive_int
lazy from lessmore_benchmark.speed.lifecycle import count_lines
lazy from lessmore_benchmark.speed.measurements import Measurement, MeasurementCallback
lazy from lessmore_benchmark.speed.report import Subject, render_speed_json, render_speed_markdown
lazy from lessmore_benchmark.speed.runner import measure_programs, measure_project
lazy from lessmore_client.files import write_atomically


def configure_parser(parser: argparse.ArgumentParser) -> None:
    defaults = Options()
    parser.add_argument("directories", nargs="*", type=Path, metavar="DIR", help="a directory of Java source")
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS)
    )
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    for name, description in [
        ("rounds", "timed queries of each question"),
        ("repeats", "timings of each server start and program run"),
        ("timeout", "seconds for each of stock Joern's queries"),
    ]:
        parser.add_argument(
            f"--{name}",
            type=parse_positive_int,
            default=getattr(defaults, name),
            metavar="N",
            help=f"{description} (default: %(default)s)",
        )
    parser.add_argument("--seed", type=int, default=defaults.seed, help="selects the names in the queries")
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="also write every sample here, after each section"
    )


def run_command(arguments: argparse.Namespace) -> int:
    options = Options(arguments.only, *(getattr(arguments, name) for name in Options._fields[1:]))
    has_project_sections = not set(options.sections).isdisjoint(PROJECT_SECTIONS)
    if has_project_sections and not arguments.directories:
        raise UserError("Pass a directory of Java source, or `--only help report`, which need none.")
    jobs: dict[str, Callable[[Options, MeasurementCallback], Awaitable[None]]] = {
        f"{directory} ({count_lines(directory):,} lines of Java)": partial(measure_project, directory)
        for directory in arguments.directories
        if has_project_sections
    }
    if set(options.sections) - {*PROJECT_SECTIONS}:
        jobs["The programs themselves"] = measure_programs
    subjects: list[Subject] = []

    def record_measurements(measurements: Sequence[Measurement]) -> None:
        subjects[-1].measurements.extend(measurements)
        if arguments.json:
            write_atomically(arguments.json, render_speed_json(subjects, options).encode())
        if measurements:
            message = f"{subjects[-1].name}: measured {measurements[0].section}"
            print(escape_control_characters(message), file=sys.stderr)

    for name, measure in jobs.items():
        subjects.append(Subject(name))
        record_measurements([])  # Fails before the long run if the file is not writable.
        try:
            anyio.run(measure, options, record_measurements)
        finally:
            if subjects[-1].measurements:
                print(escape_control_characters(render_speed_markdown(subjects[-1])), flush=True)
    return 0
