"""Decodes source files."""

import codecs
lazy import tokenize

from lessmore_ir.languages import Language
from lessmore_ir.text import DecodedText, decode_with_encodings

_UTF8_COMPATIBLE_ENCODINGS = ("utf-8", "utf-8-sig", "ascii")


def decode_source(content: bytes, language: Language, configured_encoding: str | None) -> DecodedText:
    declared_encoding = _read_coding_declaration(content) if language.has_coding_declarations else None
    return decode_with_encodings(content, declared_encoding, configured_encoding)


def _read_coding_declaration(content: bytes) -> str | None:
    """The encoding that a PEP 263 comment declares. A file with an invalid one is decoded like any other."""
    if b"coding" not in content:
        return None
    try:
        encoding, _ = tokenize.detect_encoding(iter(content.splitlines(keepends=True)).__next__)
        b"#".decode(encoding, "replace")  # Rejects codecs that are not text encodings, such as `hex`.
    except SyntaxError, LookupError, ValueError:
        return None
    return None if codecs.lookup(encoding).name in _UTF8_COMPATIBLE_ENCODINGS else encoding
