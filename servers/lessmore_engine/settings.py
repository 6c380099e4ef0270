"""The engine's settings, which are environment variables."""

import math
import os

from lessmore_engine.errors import InvalidRequestError


def get_heap_megabytes() -> int | None:
    """None lets each JVM choose, from the memory of its machine or container."""
    return math.ceil(_read_positive_number("LESSMORE_HEAP_MB", 0)) or None


def get_max_cache_bytes() -> int:
    return int(_read_positive_number("LESSMORE_CACHE_MB", 4096) * 2**20)


def get_idle_seconds() -> float:
    return _read_positive_number("LESSMORE_IDLE_SECONDS", 900)


def _read_positive_number(variable: str, default: float) -> float:
    text = os.environ.get(variable)
    if not text:
        return default
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InvalidRequestError(f"{variable} must be a positive number, not {text!r}.")
    return number
