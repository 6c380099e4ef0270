"""Score the trials of a result file again from their traces, with no model.

Writes a new file. Exit status: 0 if every trial was rescored, 1 if some were copied unchanged.
"""

import argparse
import sys
from pathlib import Path

lazy import anyio

from lessmore_benchmark.task_options import add_suite_options, load_selected_suite
from lessmore_client.errors import UserError
from lessmore_client.rendering.escaping import escape_control_characters
lazy from lessmore_benchmark.experiment.rescoring import rescore_trials
lazy from lessmore_ir.formats.trials import Trial, append_trial, read_trials

_EXIT_INCOMPLETE = 1


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a result file of `lessmore-eval run`")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="must not exist (default: NAME.rescored.jsonl, beside FILE)",
    )
    add_suite_options(parser, ["paper", "extended"])


def run_command(arguments: argparse.Namespace) -> int:
    if not (trials := read_trials(arguments.file)):
        raise UserError(f"{arguments.file} contains no trials.")
    output_path = arguments.output or arguments.file.with_suffix(".rescored.jsonl")
    if output_path.exists():
        raise UserError(f"{output_path} exists. Delete it, or choose another file with --output.")
    results = anyio.run(rescore_trials, trials, load_selected_suite(arguments), dict(arguments.corpus))
    output_path.parent.mkdir(parents=True, exist_ok=True)
    changed_count = 0
    for original, rescored in zip(trials, results, strict=True):
        append_trial(output_path, rescored or original)
        if not rescored:
            print(f"{_describe_trial(original)}: not rescored", file=sys.stderr)
        elif (rescored.outcome, rescored.metrics) != (original.outcome, original.metrics):
            changed_count += 1
            print(
                f"{_describe_trial(original)}: {_describe_scores(original)} -> {_describe_scores(rescored)}"
            )
    skipped_count = results.count(None)
    print(
        f"Rescored {len(trials) - skipped_count:,} of {len(trials):,} trials into {output_path}. "
        f"Changed: {changed_count:,}."
    )
    if skipped_count:
        print(
            "The others were copied unchanged. Each needs its task, which --suite supplies, or another reply "
            "of the model.",
            file=sys.stderr,
        )
    return _EXIT_INCOMPLETE if skipped_count else 0


def _describe_trial(trial: Trial) -> str:
    key = trial.key
    return escape_control_characters(
        f"{key.model} {key.condition} {key.architecture} {key.task} seed {key.seed}"
    )


def _describe_scores(trial: Trial) -> str:
    return f"{trial.outcome} (F1 {trial.metrics.f1:.2f}{', relaxed match' * trial.metrics.relaxed_match})"
