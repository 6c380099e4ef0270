from collections import Counter

import jsonschema
import pytest

from lessmore_benchmark.tasks import load_suites
from lessmore_client.errors import UserError
from lessmore_client.subcommands import USER_ERRORS
from lessmore_ir.schema.json_schema import build_json_schema

SUITE = """\
version = 1

[corpora.shop]
folder = "code"

[[tasks]]
id = "T1"
tier = "structural"
corpus = "shop"
question = "Which methods does the café call?"
keys = ["name"]
answer = ["pay", "refund"]
"""


@pytest.fixture
def suite_file(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "mine.toml").write_text(SUITE, "utf-8")
    return tmp_path / "mine.toml"


def test_the_paper_suite_has_the_papers_shape():
    tasks = load_suites(["paper"]).tasks

    assert Counter(task.tier for task in tasks) == {"structural": 7, "data_flow": 7, "composite": 6}
    assert Counter(task.corpus for task in tasks) == {"commons-lang": 9, "webgoat": 11}


def test_the_core_profile_can_express_every_task_of_the_paper_suite():
    core = jsonschema.Draft202012Validator(build_json_schema("core"))

    assert [task.id for task in load_suites(["paper"]).tasks if not core.is_valid(task.query)] == []


def test_every_built_in_task_has_an_answer_a_gold_query_and_a_pinned_corpus():
    suite = load_suites(["paper", "extended"])

    assert len({task.question for task in suite.tasks}) == len(suite.tasks) >= 64
    assert [task.id for task in suite.tasks if not (task.answer and task.cpgql)] == []
    assert all(corpus.sha256 for corpus in suite.corpora.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_users_suite_merges_with_a_built_in_one_in_any_encoding(suite_file, encoding):
    suite_file.write_text(SUITE, encoding, newline="\r\n")

    *built_in, task = load_suites(["paper", str(suite_file)]).tasks

    assert {task.suite for task in built_in} == {"paper"}
    assert (task.suite, task.question) == ("mine", "Which methods does the café call?")
    assert task.answer == (("pay",), ("refund",))


def test_a_corpus_directory_is_relative_to_the_suite_and_only_used_ones_are_located(suite_file):
    assert load_suites([str(suite_file)]).locate_corpora({}) == {"shop": suite_file.with_name("code")}


def test_tasks_are_selected_by_id_tier_or_corpus():
    suite = load_suites(["paper"])

    assert [task.id for task in suite.select_tasks(["C02", "S01"]).tasks] == ["S01", "C02"]
    assert len(suite.select_tasks(["composite"]).tasks) == 6
    assert len(suite.select_tasks(["webgoat"]).tasks) == 11
    with pytest.raises(UserError, match="Did you mean 'data_flow'"):
        suite.select_tasks(["dataflow"])


def test_a_local_copy_of_an_unknown_corpus_is_an_error(suite_file):
    with pytest.raises(UserError, match="Did you mean 'shop'"):
        load_suites([str(suite_file)]).locate_corpora({"shops": suite_file.parent})


def test_an_unknown_suite_lists_the_built_in_ones():
    with pytest.raises(UserError, match="extended, paper"):
        load_suites(["papers"])


@pytest.mark.parametrize(
    ("original", "replacement", "message"),
    [
        ("version = 1", "version = 2", "format version is 2"),
        ('keys = ["name"]', 'keys = ["name", "file"]', r"T1: the row \['pay'\] does not fit"),
        ("answer =", "answers =", r"tasks\.0\.answers"),
        ('"refund"]', '"refund"', r"mine\.toml: Unclosed array"),
        ('corpus = "shop"', 'corpus = "store"', "unknown corpus 'store'"),
        ('id = "T1"', 'id = "S01"', "already has the id S01"),
        ("corpora.shop", "corpora.webgoat", "already named webgoat"),
        ("corpora.shop", 'corpora."../shop"', "should match pattern"),
        ('folder = "code"', 'folder = "code"\nmaven = "a:b:1"', "exactly one of"),
        ('folder = "code"', 'git = "shop.git"', "git and commit must be given together"),
        ('folder = "code"', 'maven = "a:b:1"\nroot = "../.."', "must be a subdirectory"),
    ],
)
def test_an_invalid_suite_is_rejected_with_the_cause(suite_file, original, replacement, message):
    suite_file.write_text(SUITE.replace(original, replacement), "utf-8")

    with pytest.raises(USER_ERRORS, match=message):
        load_suites(["paper", str(suite_file)])
