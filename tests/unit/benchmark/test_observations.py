import pytest

from lessmore_benchmark.observations import classify_failure
from tests.support.trial_factory import build_trial

PROMPT, REPLY = {"kind": "prompt"}, {"kind": "reply"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"actual": [["a", "b"]], "metrics": {"relaxed_match": True}}, "wrong format"),
        ({"actual": []}, "empty answer"),
        ({"actual": [["a"]]}, "missing rows"),
        ({"actual": [["a"], ["b"], ["c"]]}, "extra rows"),
        ({"actual": [["a"], ["c"]]}, "missing and extra rows"),
        ({"actual": [["a", "x"]]}, "wrong columns"),
        ({"actual": [["c"]]}, "unrelated rows"),
    ],
)
def test_a_wrong_answer_is_classified_by_its_rows(fields, expected):
    assert classify_failure(build_trial(outcome="wrong", **fields)) == expected


@pytest.mark.parametrize(
    ("architecture", "trace", "expected"),
    [
        ("A1", [PROMPT], "context overflow"),
        ("A3", [PROMPT, REPLY] * 4 + [PROMPT], "context overflow"),
        ("A3", [PROMPT, REPLY] * 10 + [PROMPT], "step limit"),
        ("A3", [PROMPT, REPLY | {"cut_off": True}], "truncated output"),
        ("A3", [PROMPT, REPLY], "malformed output"),
        ("A2", [PROMPT, REPLY] * 3 + [PROMPT], "malformed output"),
        ("A1", [PROMPT, REPLY] * 3 + [{"error_kind": "invalid"}, PROMPT], "invalid query"),
        ("A1", [PROMPT, REPLY] * 3 + [{"error_kind": "timeout"}, PROMPT], "query timeout"),
    ],
)
def test_a_missing_answer_is_classified_by_the_end_of_its_trace(architecture, trace, expected):
    assert classify_failure(build_trial("S01", architecture, "failed", trace=trace)) == expected


@pytest.mark.parametrize("outcome", ["match", "infrastructure"])
def test_only_a_miss_has_a_class(outcome):
    assert classify_failure(build_trial(outcome=outcome)) is None
