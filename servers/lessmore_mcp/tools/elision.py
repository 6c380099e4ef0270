"""Shortens a JSON value to a size limit, and records what was omitted."""

import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_MIN_ENTRY_CHARACTERS = 100


def serialize_json(value: object) -> str:
    return _ENCODER.encode(value)


def measure_json(value: object) -> int:
    return len(serialize_json(value))


def count_fitting_items(items: Sequence[object], max_characters: int) -> int:
    """The length of the longest prefix of `items` whose JSON array has at most `max_characters`."""
    sizes = accumulate(measure_json(item) + 1 for item in items)
    return next((index for index, size in enumerate(sizes) if size + 1 > max_characters), len(items))


def truncate_text(text: str, max_characters: int) -> str:
    """`max_characters` applies to the JSON string, in which escapes take several characters."""
    if measure_json(text) <= max_characters:
        return text
    lengths = range(1, min(len(text), max_characters))
    return text[: bisect_right(lengths, max_characters - 1, key=lambda end: measure_json(text[:end]))] + "…"


class Elider:
    def __init__(self) -> None:
        self.omitted_slices: list[str] = []
        """In Python's notation, such as `rows[0].path[40:960]`."""

    def shorten_value(self, value: Any, max_characters: int, location: str = "") -> Any:
        if measure_json(value) <= max_characters:
            return value
        match value:
            case str():
                text = truncate_text(value, max_characters)
                self._record_slice(location, len(text) - 1, len(value))
                return text
            case Mapping():
                return self._shorten_object(value, max_characters, location)
            case Sequence():
                return self._shorten_array(value, max_characters, location)
        return value

    def _shorten_array(self, items: Sequence[Any], max_characters: int, location: str) -> list[Any]:
        """Keeps both ends, which in a path are the source and the sink."""
        tail_count = count_fitting_items(items[:0:-1], max_characters // 2)
        tail_start = len(items) - tail_count
        head_characters = max_characters - measure_json(items[tail_start:])
        head = list(items[: count_fitting_items(items[:tail_start], head_characters)])
        if not head and head_characters >= _MIN_ENTRY_CHARACTERS:
            head = [self.shorten_value(items[0], head_characters - 2, f"{location}[0]")]
        self._record_slice(location, len(head), tail_start)
        return [*head, *items[tail_start:]]

    def _shorten_object(
        self, entries: Mapping[str, Any], max_characters: int, location: str
    ) -> dict[str, Any]:
        """Small values stay whole, and the large ones share the remaining characters equally."""
        sizes = {key: measure_json(value) for key, value in entries.items()}
        min_sizes = (measure_json(key) + 2 + min(size, _MIN_ENTRY_CHARACTERS) for key, size in sizes.items())
        keys = list(entries)[: bisect_right(list(accumulate(min_sizes)), max_characters - 1)]
        self._record_slice(location, len(keys), len(entries))
        remaining_characters = max_characters - 1 - sum(measure_json(key) + 2 for key in keys)
        result = dict.fromkeys(keys)
        for index, key in enumerate(sorted(keys, key=sizes.__getitem__)):
            share = remaining_characters // (len(keys) - index)
            result[key] = self.shorten_value(entries[key], share, f"{location}.{key}" if location else key)
            remaining_characters -= measure_json(result[key])
        return result

    def _record_slice(self, location: str, start: int, end: int) -> None:
        if start < end:
            self.omitted_slices.append(f"{location}[{start}:{end}]")
