import codecs

import pytest

from lessmore_ir.text import decode_with_encodings

TEXT = 'größe = "café"\nnext line\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_byte_order_mark_overrides_stated_encodings(encoding, newline):
    data = f"\ufeff{TEXT}".replace("\n", newline).encode(encoding)
    assert decode_with_encodings(data, "cp1251", "gbk") == (TEXT, None)


@pytest.mark.parametrize("text", [TEXT, "„Fuß“", "«\xa0café\xa0»", "“CAFÉ” costs 5 €", "São João"])
def test_windows_1252_is_assumed_for_western_text(text):
    assert decode_with_encodings(text.encode("cp1252")) == (text, "windows-1252")


def test_a_byte_that_windows_1252_lacks_does_not_affect_the_others():
    assert decode_with_encodings(b"\x93quoted\x94 \x81").text == "“quoted” \x81"


@pytest.mark.parametrize("text", [TEXT, "é", "ł", "表", "Отчёт за год", "😀"])
@pytest.mark.parametrize("prefix", [b"", codecs.BOM_UTF8])
def test_a_stray_byte_does_not_garble_utf8(text, prefix):
    assert decode_with_encodings(prefix + b"// \xa9 2004\n" + text.encode()) == (
        f"// © 2004\n{text}",
        "utf-8",
    )


def test_a_windows_1252_header_does_not_garble_a_single_utf8_letter():
    data = "// © René Müller, Köln\n".encode("cp1252") + "café".encode()
    assert decode_with_encodings(data) == ("// © René Müller, Köln\ncafé", "utf-8")


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "iso2022_jp", "utf-16-le"])
def test_the_fallback_encoding_applies_only_to_text_that_is_not_utf8(encoding):
    for data in ("表示".encode(encoding), "表示".encode()):
        assert decode_with_encodings(data, fallback_encoding=encoding) == ("表示", None)


def test_a_declared_encoding_overrides_utf8_and_the_fallback():
    assert decode_with_encodings("茅".encode("gbk"), "gbk", "cp1251") == ("茅", None)


def test_an_invalid_byte_in_a_stated_encoding_is_replaced_and_reported():
    assert decode_with_encodings("表示".encode("gbk") + b"\xff", "gbk") == ("表示\ufffd", "gbk")


def test_empty_data_is_empty_text():
    assert decode_with_encodings(b"") == ("", None)
