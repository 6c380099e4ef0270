import json

import pytest

from lessmore_client import saved_queries
from lessmore_client.cli import main

QUERY = {"query_type": "methods", "annotation": "Transactional"}


def test_ask_shows_the_query_and_the_answer_and_saves_the_query(shop, scripted_model, tmp_path, capsys):
    scripted_model.set_responses({"query_type": "\x1b[2Jmethods"}, QUERY)
    checks, trace = tmp_path / "checks.json", tmp_path / "trace.jsonl"
    options = ["--endpoint", scripted_model.url, "--model", "m", "--save", str(checks), "--trace", str(trace)]
    assert main(["ask", str(shop), "What runs in a transaction?", *options]) == 0
    output = capsys.readouterr()
    assert json.dumps(QUERY) in output.err
    assert "\x1b" not in output.err
    assert "cpg." not in output.out + output.err
    assert "processOrder" in output.out
    assert [(saved.title, saved.query) for saved in saved_queries.load_queries(checks)] == [
        ("What runs in a transaction?", QUERY)
    ]
    assert main(["trace", str(trace)]) == 0
    assert "structured_query" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([" "], "question is empty"),
        (["Why?", "--architecture", "A1", "--save", "checks.json"], "Only a structured query"),
        (["Why?", "--key-from", "MY_KEY"], "requires --endpoint"),
        (["Why?", "--endpoint", "http://127.0.0.1:8080/v1"], "--model NAME"),
        (["Why?"], "HF_TOKEN"),
        (["Why?"], "llama-server"),
        (["Why?"], "lessmore query"),
    ],
)
def test_ask_reports_a_missing_option_before_it_imports_the_project(
    shop, monkeypatch, capsys, options, message
):
    monkeypatch.delenv("LESSMORE_ENDPOINT", raising=False)
    monkeypatch.delenv("LESSMORE_MODEL", raising=False)
    monkeypatch.setattr("huggingface_hub.get_token", lambda: None)
    assert main(["ask", str(shop), *options]) == 2
    assert message in capsys.readouterr().err
