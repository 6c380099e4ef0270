"""Append-only JSON Lines files whose records carry a format version.

A write that is interrupted leaves an unfinished last line. The reader passes over it and the writer removes
it. Any other line that cannot be parsed is an error, so that no record is dropped silently.
"""

import codecs
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

lazy from filelock import lock_descriptor, unlock_descriptor

from lessmore_ir.errors import DocumentError

VERSION = 1

_RECORD_PREFIX = '{"version":'
_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_WHITESPACE = " \t\ufeff"  # Concatenated files may each begin with a byte order mark.
_PARTIAL_TOKEN = re.compile(r"[\w.+\\-]*")
_DECODER = json.JSONDecoder()


class Record(NamedTuple):
    fields: dict[str, Any]
    text: str
    location: str
    """The file and line number, for error messages."""


class JsonLinesReader:
    """Reads a file that may still be growing. Lines may end in LF, CRLF or CR."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._encoding = "utf-8"
        self._byte_offset = 0
        self._line_number = 1

    def read_records(self) -> Iterator[Record]:
        """Yields the records that were appended since the previous call."""
        lines = _split_lines(self._read_new_text())
        if _is_unfinished(lines[-1]):
            self._byte_offset -= len(lines[-1].encode(self._encoding))
            lines[-1] = ""
        first_line_number = self._line_number
        self._line_number += len(lines) - 1
        for line_number, line in enumerate(lines, first_line_number):
            yield from _parse_line(line, f"{self._path}, line {line_number}")

    def _read_new_text(self) -> str:
        with self._path.open("rb") as file:
            if self._byte_offset:
                file.seek(self._byte_offset)
            data = file.read()
        if not self._byte_offset:
            self._encoding = _detect_encoding(data)
        decoder = codecs.getincrementaldecoder(self._encoding)()
        try:
            text = decoder.decode(data)
        except UnicodeDecodeError as error:
            line_number = (
                self._line_number + len(_split_lines(data[: error.start].decode(self._encoding))) - 1
            )
            raise DocumentError(f"{self._path}, line {line_number} is not valid {self._encoding}.") from error
        incomplete_character, _ = decoder.getstate()
        self._byte_offset += len(data) - len(incomplete_character)
        return text


def open_for_append(path: Path, *, private: bool = False) -> BinaryIO:
    """Creates the file if it is missing. With `private`, a new file is readable by its owner only."""
    mode = 0o600 if private else 0o666
    return open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, mode))


def append_record(path: Path, fields: Mapping[str, Any], *, private: bool = False) -> None:
    """The write is unbuffered, so the record survives if the process is killed after this returns."""
    line = json.dumps({"version": VERSION, **fields}, separators=(",", ":")) + "\n"
    with open_for_append(path, private=private) as file:
        # Without the lock, another process's write in progress would look like an unfinished line.
        lock_descriptor(file.fileno())
        try:
            file.seek(0)
            encoding = _detect_encoding(file.read(4))
            _terminate_last_line(file, encoding)
            data = line.encode(encoding)
            if file.write(data) < len(data):
                raise OSError(f"{path}: a record was written only in part. The disk may be full.")
        finally:
            unlock_descriptor(file.fileno())


def _terminate_last_line(file: BinaryIO, encoding: str) -> None:
    """Removes the last line if it is unfinished, and otherwise adds its line ending if that is missing."""
    newline, size = "\n".encode(encoding), file.seek(0, os.SEEK_END)
    file.seek(max(0, size - len(newline)))
    if file.read() in (b"", newline):
        return
    file.seek(0)
    last_line = _split_lines(file.read().decode(encoding, errors="replace"))[-1].removeprefix("\ufeff")
    if last_line.isascii() and _is_unfinished(last_line):
        file.truncate(size - len(last_line.encode(encoding)))
    else:
        file.write(newline)


def _detect_encoding(data: bytes) -> str:
    """Returns a codec that keeps the byte order mark as a character, so that byte offsets can be computed."""
    return next(
        (name for name in _ENCODINGS if data.startswith(("\ufeff".encode(name), "{".encode(name)))), "utf-8"
    )


def _split_lines(text: str) -> list[str]:
    """`str.splitlines` also splits at characters such as U+2028, which a JSON string may contain."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")


def _is_unfinished(line: str) -> bool:
    """Whether `line` is a proper prefix of a record, with no syntax error before its end."""
    line = line.strip(_WHITESPACE)
    if not _RECORD_PREFIX.startswith(line[: len(_RECORD_PREFIX)]):
        return False
    try:
        _DECODER.raw_decode(line)
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated string") or bool(_PARTIAL_TOKEN.fullmatch(line, error.pos))
    except ValueError, RecursionError:
        return False
    return False


def _parse_line(line: str, location: str) -> Iterator[Record]:
    """Yields several records if the line ending between them is missing."""
    while line := line.strip(_WHITESPACE):
        try:
            fields, end = _DECODER.raw_decode(line)
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            raise DocumentError(f"{location} is not JSON ({cause}). Repair or delete this line.") from error
        if not isinstance(fields, dict):
            raise DocumentError(f"{location} is not a JSON object. Expected one object on each line.")
        if (version := fields.get("version", VERSION)) != VERSION:
            raise DocumentError(
                f"{location} has format version {version!r}, and this Lessmore reads version {VERSION}. "
                "Upgrade Lessmore if a newer one wrote it."
            )
        yield Record(fields, line[:end], location)
        line = line[end:]
