import pytest

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.trials import deduplicate_trials, read_trials
from tests.support.trial_factory import build_trial, write_trials


def test_a_trial_round_trips_with_any_model_output(tmp_path):
    text = "line\nbreaks\u2028\x85, a lone surrogate \ud83d and \x00"
    trial = build_trial(error=text, actual=[{"name": text}], trace=[{"text": text}])
    assert read_trials(write_trials(tmp_path / "results.jsonl", trial)) == [trial]


def test_a_record_that_is_not_a_trial_is_an_error_with_its_line_number(tmp_path):
    path = write_trials(tmp_path / "results.jsonl", build_trial())
    path.write_text(path.read_text() + '{"version": 1}\n')
    with pytest.raises(DocumentError, match=r"line 2 is not a trial .* configuration"):
        read_trials(path)


@pytest.mark.parametrize("order", [list, reversed])
def test_the_earliest_finished_repeat_counts(order):
    earliest = build_trial(outcome="wrong", started="2026-01-02T00:00:00+00:00")
    trials = [
        build_trial(outcome="infrastructure"),
        earliest,
        build_trial(started="2026-01-03T00:00:00+00:00"),
    ]
    assert deduplicate_trials(order(trials)) == [earliest]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_rescored_trial_supersedes_its_original(order):
    rescored = build_trial(rescored="2026-02-01T00:00:00+00:00")
    assert deduplicate_trials(order([build_trial(outcome="wrong"), rescored])) == [rescored]


@pytest.mark.parametrize(
    "settings",
    [
        {"max_output_tokens": 64},
        {"request_fields": {"top_p": 1}},
        {"prompt_hash": "a"},
        {"tool_mode": "text"},
    ],
)
def test_trials_with_different_settings_are_not_repeats(settings):
    trials = [build_trial(architecture="A3"), build_trial(architecture="A3", settings=settings)]
    assert deduplicate_trials(trials) == trials


def test_a_missing_parameter_equals_its_default():
    assert build_trial().key == build_trial(settings={"max_output_tokens": 1024, "prompt_files": {}}).key
