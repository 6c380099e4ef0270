"""Errors in users' queries and documents."""

from collections.abc import Iterable
from difflib import get_close_matches


class QueryError(ValueError):
    """An invalid query. `location` is the path of the offending field, such as `sink.name`."""

    def __init__(self, location: str, message: str) -> None:
        super().__init__(f"{location}: {message}" if location else message)


class UnsupportedFeatureError(QueryError):
    """A valid query that uses a query type, filter, modifier or preset that the project's language lacks."""


class DocumentError(ValueError):
    """An invalid file of presets, tasks or queries."""


def suggest_nearest_value(value: object, valid_values: Iterable[str]) -> str:
    """Returns a sentence with a leading space, or "" if no valid value is similar to `value`."""
    nearest = get_close_matches(str(value), list(valid_values), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def describe_unknown_value(category: str, value: object, valid_values: Iterable[str]) -> str:
    choices = list(valid_values)
    return (
        f"unknown {category} {value!r}.{suggest_nearest_value(value, choices)} Valid: {', '.join(choices)}."
    )
