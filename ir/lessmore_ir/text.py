"""Decodes the files that users write. In the result, every line ends in `\\n`."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

_ENCODINGS_BY_BOM = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ESCAPED_BYTES_AS_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("windows-1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)
}
_LATIN_LETTER_OR_PUNCTUATION = "[\u00a0-\u017f\u2010-\u20ac]"


class DecodedText(NamedTuple):
    text: str
    assumed_encoding: str | None = None
    """The encoding that was used, if the data is valid neither in UTF-8 nor in a stated encoding."""


def decode_text(data: bytes) -> str:
    return decode_with_encodings(data).text


def decode_with_encodings(
    data: bytes, declared_encoding: str | None = None, fallback_encoding: str | None = None
) -> DecodedText:
    """Decodes by the byte order mark, `declared_encoding`, UTF-8 or `fallback_encoding`, in that order."""
    if data.startswith(codecs.BOM_UTF8):
        data, declared_encoding, fallback_encoding = data.removeprefix(codecs.BOM_UTF8), None, None
    elif data.startswith(tuple(_ENCODINGS_BY_BOM)):
        declared_encoding = next(name for bom, name in _ENCODINGS_BY_BOM.items() if data.startswith(bom))
        fallback_encoding = None
    elif data.isascii():  # So is text in ISO-2022-JP, and much text in UTF-16.
        declared_encoding = declared_encoding or fallback_encoding
    for encoding in filter(None, (declared_encoding, "utf-8", fallback_encoding)):
        with suppress(UnicodeError):
            return DecodedText(_normalize_newlines(data.decode(encoding)))
    if stated_encoding := declared_encoding or fallback_encoding:
        return DecodedText(_normalize_newlines(data.decode(stated_encoding, "replace")), stated_encoding)
    is_utf8 = _is_utf8_with_stray_bytes(data)
    escaped_text = data.decode("utf-8" if is_utf8 else "ascii", "surrogateescape")
    text = _normalize_newlines(escaped_text.translate(_ESCAPED_BYTES_AS_WINDOWS_1252))
    return DecodedText(text, "utf-8" if is_utf8 else "windows-1252")


def _is_utf8_with_stray_bytes(data: bytes) -> bool:
    """Windows-1252 text can hold valid UTF-8 by accident (`ß“`), but little, and not for Latin letters."""
    valid_text = data.decode("utf-8", "ignore")
    valid_size, ascii_size = len(valid_text.encode()), len(valid_text.encode("ascii", "ignore"))
    is_mostly_valid = valid_size - ascii_size > 2 * (len(data) - valid_size)
    return is_mostly_valid or re.search(_LATIN_LETTER_OR_PUNCTUATION, valid_text) is not None


def _normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
