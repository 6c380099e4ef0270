import json

from lessmore_ir.diagnostics import Diagnostic, EmptyFlowSelector, GuessedCalls, NoElements
from lessmore_ir.protocol import DIAGNOSTICS_KEY, Note, parse_diagnostics


def test_a_nested_diagnostic_survives_serialization():
    note = Note(EmptyFlowSelector("sink", NoElements("calls")), "text")
    meta = json.loads(json.dumps({DIAGNOSTICS_KEY: [note.to_json()]}))
    assert parse_diagnostics(meta) == [note]


def test_codes_and_fields_of_a_newer_server_are_tolerated():
    items = [
        {"code": "new", "message": "a"},
        {"code": "guessed_calls", "call_count": 2, "new": 1, "message": "b"},
    ]
    assert parse_diagnostics({DIAGNOSTICS_KEY: items}) == [(Diagnostic(), "a"), (GuessedCalls(2), "b")]


def test_a_result_without_meta_has_no_diagnostics():
    assert parse_diagnostics(None) == []
