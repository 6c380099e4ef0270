"""Patterns in the syntax of `.gitignore`. A list is compiled into one regular expression."""

import io
import re
from contextlib import suppress

lazy from dulwich import wildmatch
lazy from dulwich.ignore import read_ignore_patterns

_REDUNDANT_STARS = rb"(?<!\\)\*{3,}"
_ESCAPE_OR_BRACKET_EXPRESSION = rb"\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^]\\])*+\]"
_UPPERCASE_LETTER_OUTSIDE_RANGE = rb"(?<!-)[A-Z](?!-)"

# What dulwich emits for `*` and for `**/`.
_ANY_CHARACTERS = b"[^/]*"
_ANY_DIRECTORIES = b"(?:[^/]+/)*"
_ANY_LEADING_DIRECTORIES = b"(?:.*/)??"


class PatternList:
    def __init__(self, content: bytes, ignore_case: bool = False) -> None:
        alternatives: list[bytes] = []
        self._is_negated: list[bool] = []
        # The last matching line decides, whereas a regular expression takes its first matching alternative.
        for line in reversed(list(read_ignore_patterns(io.BytesIO(content.removeprefix(b"\xef\xbb\xbf"))))):
            with suppress(wildmatch.MalformedPattern):  # In git, it matches nothing.
                alternatives.append(_translate_pattern(line.removeprefix(b"!"), ignore_case) + rb"\Z()")
                self._is_negated.append(line.startswith(b"!"))
        self.is_empty = not alternatives
        self._regex = re.compile(b"|".join(alternatives), re.DOTALL | (re.IGNORECASE if ignore_case else 0))

    def match(self, path: bytes, is_directory: bool) -> bool | None:
        """Whether the patterns select `path` itself, regardless of its parents. None if none matches."""
        subject = (b"d" if is_directory else b"f") + path.rpartition(b"/")[2] + b"/" + path
        match = self._regex.match(subject)
        return not self._is_negated[match.lastindex - 1] if match and match.lastindex else None


def _translate_pattern(pattern: bytes, ignore_case: bool) -> bytes:
    """A regular expression for `d` or `f`, followed by the base name, a slash and the whole path."""
    file_type = b"d" if pattern.endswith(b"/") else b"."
    pattern = re.sub(_REDUNDANT_STARS, b"**", pattern.removesuffix(b"/"))
    if ignore_case:
        pattern = re.sub(_ESCAPE_OR_BRACKET_EXPRESSION, _disable_uppercase_letters, pattern)
    regex = _limit_backtracking(wildmatch.translate(pattern.removeprefix(b"/")))
    return file_type + (b"[^/]*+/" + regex if b"/" in pattern else regex + b"/.*")


def _disable_uppercase_letters(match: re.Match[bytes]) -> bytes:
    """With core.ignorecase, git compares `[A]` and `\\A` with the lowercased path, so they never match."""
    return re.sub(_UPPERCASE_LETTER_OUTSIDE_RANGE, b"\0", match[0])


def _limit_backtracking(regex: bytes) -> bytes:
    """Makes `*a*a*a*b` polynomial: text between two wildcards can commit to its leftmost match."""

    def commit_inner_parts(parts: list[bytes], wildcard: bytes) -> bytes:
        inner_parts = b"".join(b"(?>" + wildcard + b"?" + part + b")" for part in parts[1:-1])
        return parts[0] + inner_parts + wildcard + parts[-1] if len(parts) > 1 else parts[0]

    sections = regex.replace(_ANY_LEADING_DIRECTORIES, _ANY_DIRECTORIES).split(_ANY_DIRECTORIES)
    sections = [commit_inner_parts(section.split(_ANY_CHARACTERS), _ANY_CHARACTERS) for section in sections]
    return commit_inner_parts(sections, _ANY_DIRECTORIES)
