import json

import pytest

from lessmore_client.errors import UserError
from lessmore_client.saved_queries import load_queries, save_query
from lessmore_ir.errors import DocumentError

METHODS = {"query_type": "methods", "name": "größe"}
CALLS = {"query_type": "calls"}


@pytest.fixture
def queries_path(tmp_path):
    return tmp_path / "checks.json"


def test_saving_keeps_existing_queries_and_generates_a_unique_name(queries_path):
    save_query(queries_path, METHODS, "query-2", "Which methods?")
    save_query(queries_path, CALLS)

    assert [(saved.name, saved.title, saved.query) for saved in load_queries(queries_path)] == [
        ("query-2", "Which methods?", METHODS),
        ("query-3", None, CALLS),
    ]
    assert json.loads(queries_path.read_bytes())["version"] == 1


def test_a_duplicate_name_is_rejected(queries_path):
    save_query(queries_path, METHODS, "mine")

    with pytest.raises(UserError, match="already has a query named 'mine'"):
        save_query(queries_path, CALLS, "mine")
    assert [saved.query for saved in load_queries(queries_path)] == [METHODS]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ('{"version": 2, "queries": []}', "format version is 2"),
        ('{"name": "a package", "private": true}', "queries: Field required"),
        (
            '{"queries": [{"name": "a", "query": {}}, {"name": "a", "query": {}}]}',
            "two queries are named 'a'",
        ),
        ('{"queries": [', "line 1"),
    ],
)
def test_an_invalid_file_is_not_modified(queries_path, content, expected_message):
    queries_path.write_text(content)

    with pytest.raises(DocumentError, match=expected_message):
        save_query(queries_path, CALLS)
    assert queries_path.read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_every_encoding_gives_the_same_queries(queries_path, encoding):
    save_query(queries_path, METHODS)
    expected = load_queries(queries_path)
    queries_path.write_bytes(queries_path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))

    assert load_queries(queries_path) == expected
