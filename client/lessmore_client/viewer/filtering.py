"""The viewer's filter: `arch:A1,A3 -outcome:match model:qwen* timeout`."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase

from lessmore_client.errors import UserError
from lessmore_client.viewer.entries import Entry

_FULL_TEXT_FIELD = "text"


def filter_entries(entries: Sequence[Entry], terms: str) -> list[Entry]:
    matches = list(entries)
    for term in terms.split():
        is_positive = not term.startswith("-")
        field, _, value = term.removeprefix("-").partition(":")
        if value and entries and field not in _list_field_names(entries):
            raise UserError(
                f"Unknown field '{field}'. Expected one of: {', '.join(_list_field_names(entries))}."
            )
        matches = [entry for entry in matches if _matches_term(entry, field, value.lower()) == is_positive]
    return matches


def _list_field_names(entries: Sequence[Entry]) -> list[str]:
    return [*{name: None for entry in entries for name in entry.fields}, _FULL_TEXT_FIELD]


def _matches_term(entry: Entry, field: str, value: str) -> bool:
    if not value:
        return field.lower() in "\n".join(entry.fields.values()).lower()
    if field == _FULL_TEXT_FIELD:
        return json.dumps(value)[1:-1] in entry.json_text.lower()
    return any(fnmatchcase(entry.fields.get(field, "").lower(), pattern) for pattern in value.split(","))
