import anyio
import pytest

from lessmore_benchmark.experiment.matrix import plan_trials
from lessmore_benchmark.experiment.runner import Runner
from lessmore_benchmark.tasks import load_suites
from lessmore_client.models.errors import AccessDeniedError
from tests.support.trial_factory import build_trial

pytestmark = pytest.mark.anyio

PLANNED_TRIALS = plan_trials(
    ["first", "second", "first"], ["paper"], ["A2"], [42], load_suites(["paper"]).tasks
)


async def run_trials(get_result, concurrency=1, token_budget=None):
    """Returns the stored trials, the stop reason and the peak concurrency."""
    stored, running, running_counts = [], set(), []

    async def run_trial(planned):
        running.add(planned.key)
        running_counts.append(len(running))
        await anyio.sleep(0)
        running.remove(planned.key)
        return get_result(planned)

    runner = Runner(run_trial, lambda planned, _: stored.append(planned), token_budget)
    await runner.run_trials(PLANNED_TRIALS, concurrency)
    return stored, runner.stop_reason, max(running_counts)


async def test_every_trial_runs_once_within_the_concurrency_limit():
    stored, stop_reason, peak_concurrency = await run_trials(lambda _: build_trial(), concurrency=3)
    assert len({planned.key for planned in stored}) == len(stored) == 40
    assert (stop_reason, peak_concurrency) == (None, 3)


async def test_no_trial_starts_once_the_budget_is_spent():
    stored, stop_reason, _ = await run_trials(lambda _: build_trial(), token_budget=2500)
    assert len(stored) == 3
    assert "2,500 tokens" in stop_reason


async def test_a_budget_stops_the_run_if_the_provider_counts_no_tokens():
    trial = build_trial(metrics={"input_tokens": 0, "output_tokens": 0, "model_calls": 1})
    stored, stop_reason, _ = await run_trials(lambda _: trial, token_budget=250)
    assert len(stored) == 1
    assert "does not count" in stop_reason


async def test_denied_access_stops_the_run_and_keeps_the_trials_in_progress():
    def get_result(planned):
        if planned is PLANNED_TRIALS[0]:
            raise AccessDeniedError("The account is out of credit.")
        return build_trial()

    stored, stop_reason, _ = await run_trials(get_result, concurrency=3)
    assert {planned.key for planned in stored} >= {planned.key for planned in PLANNED_TRIALS[1:3]}
    assert len(stored) <= 4
    assert stop_reason == "first: The account is out of credit."


async def test_a_cell_with_consecutive_infrastructure_failures_is_skipped():
    stored, *_ = await run_trials(
        lambda planned: build_trial(outcome="infrastructure" if planned.model == "first" else "wrong")
    )
    assert [planned.model for planned in stored] == ["first"] * 3 + ["second"] * 20
