import pytest

from lessmore_benchmark.scoring import (
    compute_f1,
    extract_row_set,
    extract_rows,
    is_exact_match,
    is_relaxed_match,
)

KEYS = ["name", "lineNumber"]
EXPECTED = frozenset({("open", "7"), ("close", "12")})


@pytest.mark.parametrize(
    "value",
    [
        [{"name": "open", "lineNumber": 7}, {"lineNumber": 12, "name": "close", "file": "Door.java"}],
        [["close", 12], ["open", "7"], ["open", 7]],
        [{"method": "open", "line": 7}, {"method": "close", "line": 12, "unconfirmed": True}],
        {"open": 7, "close": 12},
        '[["open", 7], [" close\\n", 12]]',
    ],
    ids=["rows", "tuples", "other names", "map", "JSON text"],
)
def test_every_form_of_an_answer_gives_the_same_rows(value):
    assert extract_row_set(value, KEYS) == EXPECTED


def test_a_single_row_needs_no_enclosing_list():
    assert extract_row_set({"name": "open", "lineNumber": 7}, KEYS) == {("open", "7")}
    assert extract_row_set(["open", 7], KEYS) == {("open", "7")}
    assert extract_row_set(3, ["count"]) == {("3",)}


def test_a_flow_row_gives_the_columns_of_both_ends():
    row = {"name": "execute", "source": {"name": "id"}, "path": []}
    assert extract_row_set([row], ["source.name", "sink.name"]) == {("id", "execute")}
    assert extract_row_set([{"sink.name": "execute", "file": "A.java"}], ["name"]) == {("execute",)}


@pytest.mark.parametrize("value", [None, "", "I could not find any.", [[]], [{}]])
def test_only_an_empty_collection_is_an_empty_answer(value):
    assert extract_row_set([], KEYS) == frozenset()
    assert extract_row_set(value, KEYS) != frozenset()


def test_swapped_or_missing_columns_do_not_match():
    assert not extract_row_set([[7, "open"], [12, "close"]], KEYS) & EXPECTED
    assert not extract_row_set([{"name": "open"}, {"name": "close"}], KEYS) & EXPECTED


def test_f1_counts_missing_and_extra_rows():
    assert compute_f1(frozenset({("open", "7")}), EXPECTED) == pytest.approx(2 / 3)
    assert compute_f1(EXPECTED | {("lock", "1"), ("unlock", "2")}, EXPECTED) == pytest.approx(2 / 3)
    assert compute_f1(frozenset(), EXPECTED) == 0
    assert compute_f1(frozenset(), frozenset()) == 1


@pytest.mark.parametrize(
    ("value", "is_match"),
    [
        ([[7, "open"], [12, "close"]], True),
        (["open", 7, "close", 12], True),
        ('They are "open" on line 7 and `close` on line 12.', True),
        ([[7, "open"], [13, "close"]], False),
        ([["open", 12], ["close", 7]], False),
        (["open", "close"], False),
        ('They are "open" and `close`.', False),
        ([["open", 7], ["close", 12], ["lock", 1]], False),
    ],
)
def test_the_relaxed_match_ignores_the_format_but_not_the_line_numbers(value, is_match):
    assert is_relaxed_match(extract_rows(value, KEYS), EXPECTED) is is_match


def test_the_relaxed_match_compares_counts():
    assert not is_relaxed_match(extract_rows(4, ["count"]), extract_row_set(3, ["count"]))


def test_the_exact_match_ignores_only_the_amount_of_white_space():
    assert is_exact_match("val m = cpg.method\n  m.l ", ["val m = cpg.method m.l"])
    assert not is_exact_match("cpg.method.toList", ["cpg.method.l"])


@pytest.mark.parametrize(
    ("value", "is_match"),
    [
        ([["open", 7], ["close", 12]], True),
        ('The 2 are "open" and `close`.', True),
        (["open"], False),
        ([], False),
    ],
)
def test_the_relaxed_match_ignores_numbers_if_none_is_expected(value, is_match):
    assert is_relaxed_match(extract_rows(value, ["name"]), {("open",), ("close",)}) is is_match
