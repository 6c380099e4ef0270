"""Sets one value in JSON that may have comments and trailing commas. All other text is preserved."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_PUNCTUATION = re.compile(r"[\s,:]*")
_INDENTATION = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)
_decode_value = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str
    start: int
    end: int
    """`start` and `end` are the offsets of the value."""


def parse_text(text: str) -> Any:
    return json.loads(_convert_to_json(_default_to_object(text)))


def set_value(text: str, path: Sequence[str], value: object) -> str:
    """Raises ValueError if the text is malformed, or if the path leads through anything but objects."""
    text = _default_to_object(text)
    json_text = _convert_to_json(text)
    json.loads(json_text)
    start = len(json_text) - len(json_text.lstrip())
    for depth, key in enumerate(path):
        if json_text[start] != "{":
            raise ValueError(f"{'.'.join(path[:depth]) or 'the top level'} is not an object")
        # The last of duplicate keys wins, as it does in the hosts.
        members = {member.key: member for member in _iterate_members(json_text, start)}
        if key not in members:
            for inner_key in reversed(path[depth + 1 :]):
                value = {inner_key: value}
            return _append_member(
                text, json_text, start, depth, f"{json.dumps(key)}: {_format_value(value, text, depth)}"
            )
        _, start, end = members[key]
    return text[:start] + _format_value(value, text, len(path) - 1) + text[end:]


def _default_to_object(text: str) -> str:
    """Treats a file that is empty or has only comments as an empty object."""
    if _convert_to_json(text).strip():
        return text
    return f"{text}{_format_newline(text, 0) if text.strip() else ''}{{}}{_format_newline(text, 0)}"


def _convert_to_json(text: str) -> str:
    return _blank_matches(_TRAILING_COMMA, _blank_matches(_COMMENT, text))


def _blank_matches(pattern: re.Pattern[str], text: str) -> str:
    """Replaces the matches outside strings with spaces, which preserves all offsets."""
    return pattern.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)


def _iterate_members(json_text: str, opening: int) -> Iterator[_Member]:
    def skip_punctuation(position: int) -> int:
        return position + len(next(_PUNCTUATION.finditer(json_text, position))[0])

    position = skip_punctuation(opening + 1)
    while json_text[position] != "}":
        key, key_end = _decode_value(json_text, position)
        start = skip_punctuation(key_end)
        _, end = _decode_value(json_text, start)
        yield _Member(key, start, end)
        position = skip_punctuation(end)


def _append_member(text: str, json_text: str, opening: int, depth: int, member: str) -> str:
    """Appends `member` to the object at `opening`, after any comment on the previous member."""
    closing = _decode_value(json_text, opening)[1] - 1
    last_value_end = len(json_text[:closing].rstrip())
    last_text_end = len(text[:closing].rstrip())
    has_comma = "," in _blank_matches(_COMMENT, text)[last_value_end:closing]
    comma = "" if has_comma or last_value_end == opening + 1 else ","
    whitespace = (
        text[last_text_end:closing] if "\n" in text[last_text_end:closing] else _format_newline(text, depth)
    )
    prefix = text[:last_value_end] + comma + text[last_value_end:last_text_end]
    return prefix + _format_newline(text, depth + 1) + member + whitespace + text[closing:]


def _format_value(value: object, text: str, depth: int) -> str:
    return json.dumps(value, indent=_detect_indentation(text)).replace("\n", _format_newline(text, depth + 1))


def _format_newline(text: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in text else "\n") + _detect_indentation(text) * depth


def _detect_indentation(text: str) -> str:
    match = _INDENTATION.search(text)
    return match[0] if match else "  "
