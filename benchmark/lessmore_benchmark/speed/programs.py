"""The sections that need no project: `--help`, and the report and viewer on many trials."""

import pkgutil
import random
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

from lessmore_benchmark import commands as benchmark_commands
from lessmore_benchmark.speed.clients import run_program
from lessmore_benchmark.speed.measurements import Measurement, measure_seconds
from lessmore_benchmark.speed.options import Options
from lessmore_client import commands as client_commands
from lessmore_ir.formats.trace import EVENT_LIST, Prompt, Reply, ToolCall
from lessmore_ir.formats.trials import Configuration, Metrics, Outcome, TaskRecord, Trial, append_trial
lazy from lessmore_client.viewer.app import Viewer
lazy from lessmore_client.viewer.entries import EntryReader

_HELP_TARGET_SECONDS = 0.3
_REPORT_TARGET_SECONDS = 5


async def measure_help(options: Options) -> list[Measurement]:
    programs = {"lessmore": client_commands.__path__, "lessmore-eval": benchmark_commands.__path__}
    commands = [
        [name, module.name] for name, path in programs.items() for module in pkgutil.iter_modules(path)
    ]
    times = {
        " ".join(command): await _time_program(options, *command, "--help")
        for command in [["lessmore-mcp"], *([name] for name in programs), *commands]
    }
    slowest = max(times, key=lambda command: median(times[command]))
    return [
        Measurement(
            "help", f"the slowest of {len(times)}: {slowest}", times[slowest], target=_HELP_TARGET_SECONDS
        )
    ]


async def measure_report(options: Options) -> list[Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "trials.jsonl")
        trial_count = _write_synthetic_trials(file, options.seed)
        report = await _time_program(options, "lessmore-eval", "report", str(file))
        viewer, _ = await measure_seconds(_open_viewer(file))
    return [
        Measurement(
            "report", f"report on {trial_count:,} made-up trials", report, target=_REPORT_TARGET_SECONDS
        ),
        Measurement("report", "the viewer opens them, headless", [viewer], target=_REPORT_TARGET_SECONDS),
    ]


async def _time_program(options: Options, *command: str) -> list[float]:
    return [(await measure_seconds(run_program(*command)))[0] for _ in range(options.repeats)]


async def _open_viewer(file: Path) -> None:
    """The measured time includes the viewer's lazy imports."""
    async with Viewer(EntryReader(file)).run_test(size=(160, 50)) as pilot:
        await pilot.pause()


def _write_synthetic_trials(file: Path, seed: int) -> int:
    generator = random.Random(seed)
    rows = [f"Class.method{number}" for number in range(20)]
    call = ToolCall(tool="find_methods", arguments={"name": "method*"}, result={"rows": rows})
    trace = EVENT_LIST.dump_python(
        [Prompt(role="system", text="word " * 800), Reply(text="word " * 40), call]
    )
    settings = list(product(range(5), ["A1", "A2", "A2c", "A3"], range(5), range(100)))
    for model, architecture, trial_seed, task in settings:
        matched = generator.random() < 0.5
        trial = Trial(
            configuration=Configuration(
                model=f"m{model}", architecture=architecture, condition="paper", seed=trial_seed
            ),
            task=TaskRecord(
                id=f"T{task}", suite="made-up", tier="structural", corpus="none", question="Which?"
            ),
            started="2000-01-01T00:00:00+00:00",
            outcome=Outcome.MATCH if matched else Outcome.WRONG,
            metrics=Metrics(
                result_match=matched, f1=float(matched), input_tokens=generator.randrange(500, 5000)
            ),
            expected=rows,
            actual=rows if matched else [],
            trace=trace,
        )
        append_trial(file, trial)
    return len(settings)
