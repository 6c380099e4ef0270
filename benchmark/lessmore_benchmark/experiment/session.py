"""One invocation of `lessmore-eval run`: opens the provider, the server and the corpora."""

import argparse
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from lessmore_benchmark.experiment.display import ProgressDisplay
from lessmore_benchmark.experiment.matrix import PlannedTrial
from lessmore_benchmark.experiment.runner import Runner
from lessmore_benchmark.experiment.trials import run_trial
from lessmore_benchmark.tasks import Suite
from lessmore_benchmark.validation import open_corpus
from lessmore_client.agents.project import Project
from lessmore_client.agents.question import Architecture
from lessmore_client.connection.session import Connection, connect, connect_to_url
from lessmore_client.errors import UserError
from lessmore_client.models.model import Model
from lessmore_client.models.options import connect_to_provider
from lessmore_client.rendering.progress import show_progress_bar
from lessmore_ir.formats.json_lines import open_for_append
from lessmore_ir.formats.trials import Trial, append_trial

_RAW_CPGQL_ARCHITECTURES = (Architecture.DIRECT, Architecture.AGENTIC)


async def run_pending_trials(
    pending_trials: Sequence[PlannedTrial], suite: Suite, arguments: argparse.Namespace
) -> int:
    """Returns the number of trials that are still unfinished."""
    settings = {
        "lessmore": version("lessmore"),
        "provider": "openai-compatible" if arguments.endpoint else "hugging-face",
        "concurrency": arguments.concurrency,
    }
    async with connect_to_provider(arguments) as provider:
        directories = suite.locate_corpora(dict(arguments.corpus))
        # Fails before any token is spent if the file is not writable.
        arguments.results.parent.mkdir(parents=True, exist_ok=True)
        open_for_append(arguments.results).close()
        server = connect_to_url(arguments.server) if arguments.server else connect(list(directories.values()))
        async with server as connection:
            projects = await _open_projects(connection, directories, pending_trials)
            models = {
                item.model: Model(item.model, provider, item.parameters, item.temperature)
                for item in pending_trials
            }
            display = ProgressDisplay(pending_trials)

            async def run_planned_trial(planned: PlannedTrial) -> Trial:
                return await run_trial(
                    planned, models[planned.model], projects[planned.task.corpus], settings
                )

            def store_trial(planned: PlannedTrial, trial: Trial) -> None:
                append_trial(arguments.results, trial)
                display.show_trial(planned, trial)

            runner = Runner(run_planned_trial, store_trial, arguments.token_budget)
            with display.bars:
                await runner.run_trials(pending_trials, arguments.concurrency)
    unfinished_count = len(pending_trials) - display.finished_count
    print(
        f"Finished {display.finished_count:,} of {len(pending_trials):,} with {runner.token_count:,} tokens."
    )
    if unfinished_count and runner.stop_reason:
        raise UserError(f"{runner.stop_reason}\nRun the same command again to resume.")
    return unfinished_count


async def _open_projects(
    connection: Connection, directories: Mapping[str, Path], pending_trials: Sequence[PlannedTrial]
) -> dict[str, Project]:
    """Also prepares raw CPGQL where a trial may use it, which would otherwise add to that trial's latency."""
    raw_corpora = {
        item.task.corpus for item in pending_trials if item.architecture in _RAW_CPGQL_ARCHITECTURES
    }
    projects = {}
    for corpus in dict.fromkeys(planned.task.corpus for planned in pending_trials):
        projects[corpus] = project = await open_corpus(connection, directories[corpus])
        if corpus in raw_corpora and "run_cpgql" in project.tools:
            with show_progress_bar() as on_progress:
                await connection.prepare_raw_cpgql(project.path, on_progress)
    return projects
