"""The project configuration file, `lessmore.toml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from pydantic import field_validator

from lessmore_ir.formats.documents import Document, StrictModel, decode_document

CONFIG_FILE_NAME = "lessmore.toml"

# Valid gitignore lines that match no file: blank lines, comments, `./` paths and Windows paths.
_INEFFECTIVE_PATTERN = re.compile(r"^\s*$|^(#|\.\.?/)|\\\w|[\x00-\x1f]")

type Severity = Literal["low", "medium", "high", "critical"]
type RawSelectors = tuple[dict[str, Any], ...]


class PresetEntry(StrictModel):
    """One `[presets.NAME]` table."""

    title: str | None = None
    description: str | None = None
    cwe: int | None = None
    severity: Severity | None = None
    sources: RawSelectors = ()
    sinks: RawSelectors = ()
    sanitisers: RawSelectors = ()
    guards: RawSelectors = ()
    query_only: bool = False
    """Marks a preset without sinks as meant for queries, so that a scan does not reject it as unused."""


class _ConfigDocument(Document):
    exclude: tuple[str, ...] = ()
    encoding: str | None = None
    presets: Mapping[str, PresetEntry] = {}

    @field_validator("exclude", mode="before")
    @classmethod
    def _wrap_single_pattern(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("exclude")
    @classmethod
    def _check_patterns(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            if _INEFFECTIVE_PATTERN.search(pattern):
                raise ValueError(f"{pattern!r} matches no file. Expected a pattern such as '/generated/'.")
        return patterns

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str) -> str:
        try:
            b"text".decode(encoding, "replace")
        except LookupError, ValueError:
            raise ValueError(
                f"unknown text encoding {encoding!r}. Expected a name such as 'gbk' or 'windows-1251'."
            ) from None
        return encoding


@dataclass(frozen=True, eq=False)
class ProjectConfig:
    """A parsed configuration file. The default values stand for a project that has none."""

    file_name: str = CONFIG_FILE_NAME
    exclude: tuple[str, ...] = ()
    """Patterns in gitignore syntax, relative to the project directory."""
    encoding: str | None = None
    """The encoding of source files that declare none."""
    presets: Mapping[str, PresetEntry] = field(default_factory=dict)


@lru_cache(maxsize=32)
def parse_config(content: bytes, file_name: str = CONFIG_FILE_NAME) -> ProjectConfig:
    """Raises `DocumentError`. Equal arguments return the same object, so it can serve as a cache key."""
    document = decode_document(_ConfigDocument, content, file_name)
    return ProjectConfig(file_name, document.exclude, document.encoding, document.presets)
