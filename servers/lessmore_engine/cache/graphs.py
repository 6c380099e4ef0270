"""Graphs in the cache, each with its source files and the result of its import."""

import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lessmore_engine.cache.entries import CacheEntry

GRAPH_FILE_NAME = "cpg.bin"
_SOURCES_FILE_NAME = "sources.zip"
_RESULT_FILE_NAME = "result.json"


class StoredGraph:
    def __init__(self, entry: CacheEntry) -> None:
        self.entry = entry
        self.path = entry.path / GRAPH_FILE_NAME
        self.unparsed_files: Sequence[str] = _read_result(entry)["unparsed"]
        self._sources = zipfile.ZipFile(entry.path / _SOURCES_FILE_NAME)
        self.files: Sequence[str] = self._sources.namelist()

    def read_source(self, file: str) -> str | None:
        try:
            return self._sources.read(file).decode()
        except KeyError:
            return None


class OverlaidGraph:
    """A copy of a stored graph, with the overlays that only raw CPGQL reads."""

    def __init__(self, entry: CacheEntry) -> None:
        self.entry = entry
        self.path = entry.path / GRAPH_FILE_NAME
        self.skipped_methods: Sequence[str] = _read_result(entry)["skipped"]
        """The methods that are too large for data dependence edges."""


def write_sources(output_directory: Path, sources: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(output_directory / _SOURCES_FILE_NAME, "w") as archive:
        for name, content in sources.items():
            archive.writestr(name, content)


def write_result(output_directory: Path, result: Mapping[str, Any]) -> None:
    (output_directory / _RESULT_FILE_NAME).write_text(json.dumps(result))


def _read_result(entry: CacheEntry) -> Any:
    return json.loads((entry.path / _RESULT_FILE_NAME).read_bytes())
