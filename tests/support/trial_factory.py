"""Builds synthetic trials for the tests of result files, reports and the viewer."""

from lessmore_ir.formats.trials import Configuration, Metrics, Outcome, TaskRecord, Trial, append_trial

TIERS = {"S": "structural", "D": "data_flow", "C": "composite"}


def build_trial(
    task="S01",
    architecture="A2",
    outcome="match",
    *,
    model="m",
    condition="paper",
    seed=42,
    settings=(),
    **fields,
):
    metrics = {
        "result_match": outcome == "match",
        "relaxed_match": outcome == "match",
        "f1": float(outcome == "match"),
        "execution_success": outcome in ("match", "wrong"),
        "input_tokens": 900,
        "output_tokens": 100,
    }
    defaults = {
        "configuration": Configuration(
            model=model, architecture=architecture, condition=condition, seed=seed, settings=dict(settings)
        ),
        "task": TaskRecord(
            id=task,
            suite="paper",
            tier=TIERS[task[0]],
            corpus="shop",
            question=f"What is {task}?",
            keys=["name"],
        ),
        "started": "2026-01-01T00:00:00+00:00",
        "outcome": Outcome(outcome),
        "metrics": Metrics(**metrics | fields.pop("metrics", {})),
        "expected": [["a"], ["b"]],
        "actual": {"match": [["a"], ["b"]], "wrong": [["a"], ["c"]]}.get(outcome),
    }
    return Trial(**defaults | fields)


def write_trials(path, *trials):
    path.touch()
    for trial in trials:
        append_trial(path, trial)
    return path
