"""Reads and edits a host's configuration file."""

import json
from collections.abc import Mapping
from pathlib import Path

from lessmore_client.errors import UserError
from lessmore_client.installation import jsonc
from lessmore_client.installation.entry import Entry


class HostConfig:
    def __init__(self, path: Path) -> None:
        self._path = path
        content = path.read_bytes() if path.exists() else b""
        # Line terminators and bytes that are not UTF-8 must be written back unchanged.
        self._text = content.decode(json.detect_encoding(content), "surrogateescape")

    def get_entry(self, section: str, name: str) -> Entry:
        """Returns an empty entry if there is none."""
        try:
            value = jsonc.parse_text(self._text)
        except ValueError as error:
            raise self._build_syntax_error(error) from error
        for key in (section, name):
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, dict) else {}

    def render_with_entry(self, section: str, name: str, entry: Entry) -> bytes:
        """Returns the file's content with `entry` set. Only the values that differ are rewritten."""
        text = self._text
        try:
            for key_path, value in _diff_values(self.get_entry(section, name), entry):
                text = jsonc.set_value(text, [section, name, *key_path], value)
        except ValueError as error:
            raise self._build_syntax_error(error) from error
        return text.encode("utf-8", "surrogateescape")

    def _build_syntax_error(self, error: ValueError) -> UserError:
        return UserError(f"{self._path} is malformed and was not changed: {error}.")


def _diff_values(old: object, new: object) -> list[tuple[list[str], object]]:
    """Returns the key paths at which `new` differs from `old`, each with its new value."""
    if isinstance(old, Mapping) and isinstance(new, Mapping) and old:
        return [([key, *path], value) for key in new for path, value in _diff_values(old.get(key), new[key])]
    return [] if old == new else [([], new)]
