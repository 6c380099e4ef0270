import json
import shlex

import pytest

from lessmore_client.arguments.query import read_query
from lessmore_client.cli import build_parser, main
from lessmore_client.saved_queries import load_queries


def parse_query_arguments(arguments):
    return read_query(build_parser().parse_args(["query", ".", *shlex.split(arguments)]))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", None),
        ("--format json calls", {"query_type": "calls"}),
        ("--source request --sink sql", {"query_type": "data_flow", "source": "request", "sink": "sql"}),
        (
            "methods --name a --name b --arity '>1' --distinct",
            {"query_type": "methods", "name": ["a", "b"], "arity": ">1", "distinct": True},
        ),
        (
            """calls --inside '{"kind": "catch"}' --inside loop""",
            {"query_type": "calls", "inside": [{"kind": "catch"}, "loop"]},
        ),
        ("""'{"query_type": "calls", "name": "a"}' --name b""", {"query_type": "calls", "name": "b"}),
    ],
)
def test_flags_are_parsed_into_a_query(arguments, expected):
    assert parse_query_arguments(arguments) == expected


def test_a_query_file_may_be_utf16_with_crlf(tmp_path):
    file = tmp_path / "query.json"
    file.write_bytes('{"query_type": "methods",\r\n "name": "größe"}'.encode("utf-16"))

    assert parse_query_arguments(shlex.quote(str(file))) == {"query_type": "methods", "name": "größe"}


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["methds"], "Did you mean 'methods'?"),
        (["{'query_type': 'calls'}"], "not valid JSON"),
        (["--name", "a"], "Missing argument QUERY"),
        (["calls", "--cpgql", "cpg.call"], "not both"),
        (["calls", "--limit", "0"], "--limit must be at least 1"),
        (["--cpgql", "cpg.call", "--save", "checks.json"], "requires a structured query"),
    ],
)
def test_an_invalid_argument_is_reported(capsys, shop, arguments, expected_message):
    assert main(["query", str(shop), *arguments]) == 2
    assert expected_message in capsys.readouterr().err


def test_a_missing_directory_is_reported(capsys, tmp_path):
    assert main(["query", str(tmp_path / "nowhere"), "methods"]) == 2
    assert "nowhere does not exist" in capsys.readouterr().err


def test_json_is_the_listing_and_the_query_can_be_saved(capsys, shop, tmp_path):
    file = tmp_path / "checks.json"
    flags = ["--source", "request", "--sink", "sql", "--limit", "2", "--format", "json"]

    assert main(["query", str(shop), *flags, "--save", str(file), "--save-as", "injection"]) == 0

    listing = json.loads(capsys.readouterr().out)
    assert [row["method"] for row in listing["rows"]] == ["removeTags", "findByCustomer"]
    assert listing["total"] == 3
    assert [(saved.name, saved.query["sink"]) for saved in load_queries(file)] == [("injection", "sql")]
