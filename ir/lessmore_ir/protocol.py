"""What the server and the client exchange in MCP's `_meta`, which hosts do not show to a model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lessmore_ir.diagnostics import Diagnostic

ERROR_KIND_KEY = "lessmore/kind"
"""In an error result: `invalid`, `refused`, `timeout`, `building` or `engine`."""

DIAGNOSTICS_KEY = "lessmore/diagnostics"
"""In a result: one object for each entry of `notes`, with `code`, `message` and the diagnostic's fields."""

UNTRUNCATED_KEY = "lessmore/untruncated"
"""In a request: true if the caller is a program, which takes large pages and needs every value whole."""


class Note(NamedTuple):
    diagnostic: Diagnostic
    message: str

    def to_json(self) -> dict[str, Any]:
        return self.diagnostic.to_json() | {"message": self.message}


def parse_diagnostics(result_meta: Mapping[str, Any] | None) -> list[Note]:
    items = (result_meta or {}).get(DIAGNOSTICS_KEY, ())
    return [Note(Diagnostic.from_json(item), item["message"]) for item in items]
