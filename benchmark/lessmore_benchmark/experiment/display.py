"""The progress of a run: a bar for each cell in a terminal, and a line for each trial in a log."""

from collections import Counter
from collections.abc import Iterable

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from lessmore_benchmark.experiment.matrix import PlannedTrial
from lessmore_client.rendering.console import create_console
from lessmore_client.rendering.escaping import escape_control_characters
from lessmore_client.rendering.text import render_plain
from lessmore_ir.formats.trials import Outcome, Trial


class ProgressDisplay:
    def __init__(self, pending_trials: Iterable[PlannedTrial]) -> None:
        self._console = create_console(stderr=True)
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=None),
            MofNCompleteColumn(),
            TextColumn("{task.fields[matches]}"),
            TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            disable=not self._console.is_terminal,
        )
        self._bar_by_cell = {
            cell: self.bars.add_task(escape_control_characters(cell), total=total, start=False, matches="")
            for cell, total in Counter(planned.cell_name for planned in pending_trials).items()
        }
        self._match_counts: Counter[str] = Counter()
        self.finished_count = 0

    def show_trial(self, planned: PlannedTrial, trial: Trial) -> None:
        cell, metrics = planned.cell_name, trial.metrics
        self.finished_count += trial.is_finished
        self._match_counts[cell] += trial.outcome is Outcome.MATCH
        self.bars.start_task(self._bar_by_cell[cell])
        self.bars.update(self._bar_by_cell[cell], advance=1, matches=f"{self._match_counts[cell]} match")
        line = f"{cell} {planned.task.id} seed {planned.seed}: {trial.outcome}"
        if not trial.is_finished:
            self._console.print(render_plain(f"{line}: {trial.error}", "red"))
        elif not self._console.is_terminal:
            self._console.print(
                render_plain(f"{line}, {metrics.total_tokens:,} tokens, {metrics.latency:.1f} s")
            )
