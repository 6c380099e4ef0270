import pytest

from lessmore_benchmark.cli import main
from lessmore_ir.formats.trace import Reply, ToolCall
from lessmore_ir.formats.trials import read_trials
from tests.support.trial_factory import build_trial, write_trials


@pytest.fixture
def rescore(tmp_path):
    def run(trial, expected_status=0):
        path = write_trials(tmp_path / "results.jsonl", trial)
        original_bytes = path.read_bytes()
        assert main(["rescore", str(path)]) == expected_status
        assert path.read_bytes() == original_bytes
        [rescored] = read_trials(tmp_path / "results.rescored.jsonl")
        return rescored

    return run


def build_query_trial(outcome, rows, **fields):
    call = ToolCall(
        tool="structured_query", arguments={"query_type": "calls"}, cpgql="q", result={"rows": rows}
    )
    trace = [Reply(text='{"query_type": "calls"}').model_dump(), call.model_dump()]
    return build_trial(outcome=outcome, query="q", trace=trace, **fields)


@pytest.mark.parametrize(
    ("old_outcome", "text", "expected_rows", "new_outcome"),
    [
        ("wrong", 'Candidates: ["a", "b", "c"]. {"answer": ["a", "b"]}', [["a"], ["b"]], "match"),
        ("match", "I could not determine this; the tool returned []", [], "wrong"),
        ("wrong", "<think>", [], "failed"),
    ],
)
def test_a3s_final_reply_is_parsed_again(rescore, capsys, old_outcome, text, expected_rows, new_outcome):
    trial = build_trial(
        "S01", "A3", old_outcome, expected=expected_rows, trace=[Reply(text=text).model_dump()]
    )
    rescored = rescore(trial)
    assert (rescored.outcome, rescored.metrics.result_match) == (new_outcome, new_outcome == "match")
    assert (rescored.trace, rescored.metrics.total_tokens) == (trial.trace, 1000)
    assert f"m paper A3 S01 seed 42: {old_outcome} " in capsys.readouterr().out


def test_the_unconfirmed_mark_of_a_stored_row_is_not_a_column(rescore):
    assert (
        rescore(build_query_trial("match", [{"code": "a", "unconfirmed": True}, {"code": "b"}])).outcome
        == "match"
    )


def test_a_relaxed_match_with_wrong_line_numbers_is_revoked(rescore):
    trial = build_query_trial("wrong", [["a", 2]], expected=[["a", "1"]], metrics={"relaxed_match": True})
    assert not rescore(trial).metrics.relaxed_match


@pytest.mark.parametrize(("stored_row_count", "f1"), [(60, 2 * 2 / 64), (200, 0.001)])
def test_a_result_that_the_trace_truncates_is_not_scored_by_its_first_rows(rescore, stored_row_count, f1):
    actual = [["a"], ["b"], *([f"x{index}"] for index in range(stored_row_count))]
    trial = build_query_trial("wrong", actual[:50], actual=actual, metrics={"f1": 0.001})
    assert rescore(trial).metrics.f1 == pytest.approx(f1)


def test_a_trial_that_needs_an_unknown_task_is_copied_and_reported(rescore, capsys):
    trial = build_trial("S01", "A1", "failed", trace=[Reply(text="cpg.method.l").model_dump()])
    assert rescore(trial, expected_status=1) == trial
    assert "S01 seed 42: not rescored" in capsys.readouterr().err


def test_an_existing_output_file_is_not_replaced(tmp_path, capsys):
    path = write_trials(tmp_path / "results.jsonl", build_trial())
    assert main(["rescore", str(path), "--output", str(path)]) == 2
    assert "exists" in capsys.readouterr().err
    assert read_trials(path) == [build_trial()]
