"""Check that each task's CPGQL and structured query return exactly its answer.

Exit status: 0 if they all do, 1 if one does not, 2 if the check could not be run.
"""

import argparse
from collections.abc import Iterator, Mapping

lazy import anyio

from lessmore_benchmark.task_options import add_task_options, load_selected_suite
lazy from lessmore_benchmark.tasks import Task
lazy from lessmore_benchmark.validation import Verdict, validate_suite
lazy from lessmore_client.rendering.console import create_console
lazy from lessmore_client.rendering.text import format_count, render_plain

_TITLE_BY_FIELD = {"cpgql": "CPGQL", "query": "structured query"}
_MAX_PRINTED_ROWS = 10


def configure_parser(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, default_suites=["paper", "extended"])


def run_command(arguments: argparse.Namespace) -> int:
    suite, console = load_selected_suite(arguments), create_console()
    results: list[dict[str, Verdict]] = []

    def print_task(task: Task, verdicts: dict[str, Verdict]) -> None:
        results.append(verdicts)
        statuses = (
            f"{title} {_format_status(verdicts.get(field))}" for field, title in _TITLE_BY_FIELD.items()
        )
        console.print(render_plain(f"{task.id}  {task.corpus}  {', '.join(statuses)}"))
        for line in _format_differences(verdicts):
            console.print(render_plain(f"    {line}", "red"))

    anyio.run(validate_suite, suite, suite.locate_corpora(dict(arguments.corpus)), print_task)
    console.print()
    for field, title in _TITLE_BY_FIELD.items():
        exact_count = sum(verdicts[field].is_exact for verdicts in results if field in verdicts)
        console.print(f"Exact by {title}: {exact_count} of {format_count(len(results), 'task')}")
    return 0 if all(verdict.is_exact for verdicts in results for verdict in verdicts.values()) else 1


def _format_status(verdict: Verdict | None) -> str:
    if verdict is None:
        return "not given"
    return "exact" if verdict.is_exact else "FAILED"


def _format_differences(verdicts: Mapping[str, Verdict]) -> Iterator[str]:
    for field, verdict in verdicts.items():
        title = _TITLE_BY_FIELD[field]
        if verdict.error is not None:
            yield f"{title}: {verdict.error}"
        for verb, rows in ("misses", verdict.missing), ("adds", verdict.extra):
            for row in sorted(rows)[:_MAX_PRINTED_ROWS]:
                yield f"{title} {verb}: {' | '.join(row)}"
            if len(rows) > _MAX_PRINTED_ROWS:
                yield f"{title} {verb} {len(rows) - _MAX_PRINTED_ROWS} more"
