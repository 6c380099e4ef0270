"""The translations of each language, and their cache key."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

lazy from lessmore_engine.frontends.java.descriptors import is_descriptor, translate_descriptor
lazy from lessmore_engine.frontends.java.jsp import is_tag_file, translate_page

type Sources = Mapping[str, bytes]


class _Translation(NamedTuple):
    translate: Callable[[str, Sources], str]
    """Takes a file's path and all the sources. The result keeps the file's line numbers."""
    recognise: Callable[[str, bytes], bool] | None = None
    """For a companion suffix, which unrelated files have too. Takes the path and the undecoded content."""


def _get_translation(language: str | None, path: str) -> _Translation | None:
    match language, path.rpartition(".")[2]:
        case "java", "jsp" | "jspf" | "jspx" | "tagx":
            return _Translation(translate_page)
        case "java", "tag":
            return _Translation(translate_page, is_tag_file)
        case "java", "xml":
            return _Translation(translate_descriptor, is_descriptor)
    return None


def is_relevant_file(language: str, path: str, content: bytes) -> bool:
    """False for a file with a companion suffix that states nothing about the program."""
    translation = _get_translation(language, path)
    return not (translation and translation.recognise) or translation.recognise(path, content)


def translate_sources(language: str, sources: Sources) -> Iterator[tuple[str, bytes]]:
    """Yields each path with the content that the frontend reads."""
    for path, content in sources.items():
        translation = _get_translation(language, path)
        yield path, translation.translate(path, sources).encode() if translation else content


@cache
def compute_translations_digest() -> str:
    paths = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()
