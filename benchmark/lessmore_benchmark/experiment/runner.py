"""Runs the pending trials with limited concurrency, and stores each as soon as it ends."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field

import anyio

from lessmore_benchmark.experiment.matrix import PlannedTrial
from lessmore_client.models.errors import AccessDeniedError
from lessmore_ir.formats.trials import Trial

_MAX_CONSECUTIVE_FAILURES = 3


@dataclass
class Runner:
    run_trial: Callable[[PlannedTrial], Awaitable[Trial]]
    store_trial: Callable[[PlannedTrial, Trial], None]
    token_budget: int | None
    token_count: int = 0
    stop_reason: str | None = None
    _consecutive_failures: Counter[str] = field(default_factory=Counter)

    async def run_trials(self, pending_trials: Iterable[PlannedTrial], concurrency: int) -> None:
        """Once `stop_reason` is set, no trial starts. Those in progress are finished and stored."""
        queue = iter(pending_trials)
        async with anyio.create_task_group() as workers:
            for _ in range(concurrency):
                workers.start_soon(self._run_worker, queue)

    async def _run_worker(self, queue: Iterator[PlannedTrial]) -> None:
        for planned in queue:
            if self.stop_reason:
                return
            # A provider may lack one model, or constrained decoding, and still serve the other cells.
            if self._consecutive_failures[cell := planned.cell_name] >= _MAX_CONSECUTIVE_FAILURES:
                continue
            try:
                trial = await self.run_trial(planned)
            except AccessDeniedError as error:
                self.stop_reason = f"{planned.model}: {error}"
            else:
                self.store_trial(planned, trial)
                self._consecutive_failures[cell] = (
                    0 if trial.is_finished else self._consecutive_failures[cell] + 1
                )
                self._charge_budget(trial)

    def _charge_budget(self, trial: Trial) -> None:
        self.token_count += trial.metrics.total_tokens
        if self.token_budget is None:
            return
        if self.token_count >= self.token_budget:
            self.stop_reason = f"The budget of {self.token_budget:,} tokens is spent."
        elif trial.metrics.model_calls and not trial.metrics.total_tokens:
            self.stop_reason = "The provider does not count tokens, so --token-budget cannot be enforced."
