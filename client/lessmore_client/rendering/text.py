"""Values as plain text. Analysed code is never interpreted as markup."""

import json

from rich.text import Text

from lessmore_client.rendering.escaping import escape_control_characters


def render_plain(value: object, style: str = "") -> Text:
    return Text(escape_control_characters(format_value(value)), style)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_value(value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return value
        case list() if not any(isinstance(item, dict | list) for item in value):
            return ", ".join(map(format_value, value))
        case _:
            return json.dumps(value, ensure_ascii=False)
