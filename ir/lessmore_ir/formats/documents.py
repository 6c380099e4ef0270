"""Versioned TOML and JSON documents that users write and store."""

import json
import logging
import re
import tomllib
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from lessmore_ir.errors import DocumentError
from lessmore_ir.text import decode_with_encodings

FORMAT_VERSION = 1

# Western text has no such run, but it is what GBK, Shift-JIS or Cyrillic text becomes in Windows-1252.
_MOJIBAKE = re.compile(r"[^\x00-\x7f]{4}")


class StrictModel(BaseModel):
    """Rejects unknown keys, so that a misspelt key is never silently ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Document(StrictModel):
    version: int = FORMAT_VERSION


def decode_document[D: BaseModel](model: type[D], content: bytes, file_name: str) -> D:
    """As `parse_document`, for a file in UTF-8, in UTF-16 with a byte order mark, or in Windows-1252."""
    text, assumed_encoding = decode_with_encodings(content)
    encoding_error = DocumentError(f"{file_name}: the file's encoding is not supported. Save it as UTF-8.")
    if "\0" in text:
        raise encoding_error
    document = parse_document(model, text, file_name)
    if assumed_encoding:
        if _MOJIBAKE.search(document.model_dump_json()):
            raise encoding_error
        logging.getLogger(__name__).warning("%s is not valid UTF-8; assumed %s.", file_name, assumed_encoding)
    return document


def parse_document[D: BaseModel](model: type[D], text: str, file_name: str) -> D:
    """Parses JSON if `file_name` ends in `.json`, else TOML. Error messages begin with `file_name`."""
    loads: Callable[[str], Any] = json.loads if file_name.lower().endswith(".json") else tomllib.loads
    try:
        content = loads(text)
    except (ValueError, RecursionError) as error:
        raise DocumentError(f"{file_name}: {error}") from error
    version = content.get("version", FORMAT_VERSION) if isinstance(content, dict) else FORMAT_VERSION
    if not isinstance(version, int | float):
        raise DocumentError(f"{file_name}: version: expected a number without quotes, not {version!r}.")
    if version != FORMAT_VERSION:
        raise DocumentError(
            f"{file_name}: its format version is {version!r}, and this Lessmore reads version "
            f"{FORMAT_VERSION}. Upgrade Lessmore if a newer one wrote it."
        )
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise DocumentError(f"{file_name}: {format_validation_error(error)}") from error


def format_validation_error(error: ValidationError) -> str:
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, detail["loc"])), detail["msg"]]))
        for detail in error.errors()
    )
