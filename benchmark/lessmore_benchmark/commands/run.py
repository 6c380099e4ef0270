"""Run the experiment: every model, condition, architecture and seed on every task.

The defaults are the paper's 720 trials. Each trial is appended to the result file as it ends, and a rerun
runs only those that the file lacks.
"""

import argparse
import sys
from pathlib import Path

lazy import anyio

from lessmore_benchmark.task_options import add_task_options, load_selected_suite
from lessmore_client.agents.options import add_parameter_options, read_parameters
from lessmore_client.agents.question import Architecture, Condition
from lessmore_client.models.options import add_provider_options, get_default_models
from lessmore_client.subcommands import parse_positive_int
lazy from lessmore_benchmark.experiment.matrix import (
    describe_inexpressible_tasks,
    plan_trials,
    select_pending_trials,
)
lazy from lessmore_benchmark.experiment.session import run_pending_trials

_EXIT_UNFINISHED = 1
_HUGGING_FACE_CONCURRENCY = 4


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--results", type=Path, default=Path("results.jsonl"), metavar="FILE", help="default: results.jsonl"
    )
    parser.add_argument("--model", nargs="+", action="extend", help="default: the paper's four")
    parser.add_argument(
        "--architecture",
        nargs="+",
        action="extend",
        choices=list(map(str, Architecture)),
        help="A2c is A2 with constrained decoding (default: A1 A2 A3)",
    )
    parser.add_argument(
        "--condition", nargs="+", action="extend", choices=list(map(str, Condition)), help="default: paper"
    )
    parser.add_argument("--seed", nargs="+", action="extend", type=int, help="default: 42 43 44")
    add_task_options(parser, ["paper"])
    add_provider_options(parser)
    parser.add_argument("--server", metavar="URL", help="a running lessmore-mcp that serves the corpora")
    parser.add_argument(
        "--concurrency",
        type=parse_positive_int,
        metavar="N",
        help=f"concurrent trials (default: {_HUGGING_FACE_CONCURRENCY}, or 1 with --endpoint)",
    )
    parser.add_argument(
        "--token-budget",
        type=parse_positive_int,
        metavar="N",
        help="start no trial once this run has used N tokens",
    )
    parser.add_argument("--dry-run", action="store_true", help="count and check the trials, and run none")
    add_parameter_options(parser)


def run_command(arguments: argparse.Namespace) -> int:
    # A local server queues concurrent requests, and that wait would count as latency.
    arguments.concurrency = arguments.concurrency or (1 if arguments.endpoint else _HUGGING_FACE_CONCURRENCY)
    suite = load_selected_suite(arguments)
    parameters, template_overrides = read_parameters(arguments)
    planned_trials = plan_trials(
        arguments.model or get_default_models(arguments),
        arguments.condition or [Condition.PAPER],
        arguments.architecture or [Architecture.DIRECT, Architecture.STRUCTURED, Architecture.AGENTIC],
        arguments.seed or [42, 43, 44],
        suite.tasks,
        parameters,
        arguments.temperature,
        template_overrides,
    )
    pending_trials = select_pending_trials(planned_trials, arguments.results)
    print(f"Trials: {len(planned_trials):,} in all, {len(pending_trials):,} to run.", flush=True)
    for warning in describe_inexpressible_tasks(planned_trials):
        print(f"Warning: {warning}", file=sys.stderr)
    if arguments.dry_run or not pending_trials:
        return 0
    if unfinished_count := anyio.run(run_pending_trials, pending_trials, suite, arguments):
        print(f"The provider or the server failed. The same command runs the other {unfinished_count:,}.")
        return _EXIT_UNFINISHED
    print(f"Next: lessmore-eval report {arguments.results}")
    return 0
