"""Converts a handler's output to an MCP result, within the size limit."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from mcp.types import CallToolResult, TextContent

from lessmore_ir.diagnostics import Diagnostic, ElidedValues
from lessmore_ir.protocol import DIAGNOSTICS_KEY, ERROR_KIND_KEY, Note
from lessmore_mcp.diagnostics.messages import format_diagnostic
from lessmore_mcp.limits import MAX_RESULT_CHARACTERS, MAX_UNTRUNCATED_CHARACTERS
from lessmore_mcp.tools.elision import Elider, measure_json, serialize_json, truncate_text

_RESERVED_CHARACTERS = 500
"""For the cursor, and for the notes that pagination and elision add."""

_ELISION_NOTE_CHARACTERS = 1000


class ToolOutput(NamedTuple):
    fields: dict[str, Any]
    diagnostics: Sequence[Diagnostic] = ()


def get_content_limit(untruncated: bool) -> int:
    """The number of characters that a handler may fill."""
    return (MAX_UNTRUNCATED_CHARACTERS if untruncated else MAX_RESULT_CHARACTERS) - _RESERVED_CHARACTERS


def build_result(output: ToolOutput, untruncated: bool) -> CallToolResult:
    notes = [_serialize_note(diagnostic) for diagnostic in output.diagnostics]
    content = output.fields | {"notes": [note["message"] for note in notes]}
    text = serialize_json(content)
    if not untruncated and len(text) >= MAX_RESULT_CHARACTERS:
        content, elision_note = _elide_content(content)
        notes.append(elision_note)
        text = serialize_json(content)
    # Some hosts show a model only the text and others only the structured content, so both are complete.
    return CallToolResult(
        content=[TextContent(text=text)],
        structured_content=content,
        _meta={DIAGNOSTICS_KEY: notes} if notes else None,
    )


def build_error_result(message: str, kind: str) -> CallToolResult:
    text = truncate_text(message, MAX_RESULT_CHARACTERS)  # A message may quote an argument of any length.
    return CallToolResult(content=[TextContent(text=text)], is_error=True, _meta={ERROR_KIND_KEY: kind})


def _serialize_note(diagnostic: Diagnostic) -> Any:
    """Replaces the surrogates in an undecodable file name, which the transports cannot encode."""
    note = Note(diagnostic, format_diagnostic(diagnostic))
    return json.loads(serialize_json(note.to_json()).encode(errors="replace"))


def _elide_content(content: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    # Several rows were paginated to fit, and the cursor continues after the last, so none may be dropped.
    fixed = {"rows": content["rows"]} if len(content.get("rows", ())) > 1 else {}
    elidable = {name: value for name, value in content.items() if name not in fixed}
    max_characters = get_content_limit(untruncated=False) - _ELISION_NOTE_CHARACTERS - measure_json(fixed)
    elider = Elider()
    content = content | elider.shorten_value(elidable, max_characters)
    diagnostic = ElidedValues(elider.omitted_slices, MAX_RESULT_CHARACTERS)
    message = truncate_text(format_diagnostic(diagnostic), _ELISION_NOTE_CHARACTERS)
    return content | {"notes": [*content["notes"], message]}, Note(diagnostic, message).to_json()
