import importlib.util

import pytest

from lessmore_engine.sources.decoding import decode_source
from lessmore_ir.languages import LANGUAGES

PYTHON = LANGUAGES["python"]


@pytest.mark.parametrize(
    ("encoding", "literal"),
    [("gbk", "销售报表"), ("gbk", "茅"), ("cp1251", "Отчёт"), ("shift_jis", "売上一覧表"), ("latin-1", "Ã©")],
)
@pytest.mark.parametrize(
    "header", ["# -*- coding: {} -*-", "#!/usr/bin/python\n# vim: set fileencoding={} :"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_coding_declaration_is_honoured(encoding, literal, header, newline):
    text = f'{header.format(encoding)}\ntitle = "{literal}"\n'
    assert importlib.util.decode_source(text.encode(encoding)) == text
    assert decode_source(text.replace("\n", newline).encode(encoding), PYTHON, "koi8-r") == (text, None)


@pytest.mark.parametrize("declared", ["ascii", "utf-8", "klingon", "hex", "idna", "undefined"])
@pytest.mark.parametrize(("actual", "expected_assumption"), [("utf-8", None), ("cp1252", "windows-1252")])
def test_an_unusable_declaration_is_ignored(declared, actual, expected_assumption):
    text = f'# coding: {declared}\ntitle = "café"\n'
    assert decode_source(text.encode(actual), PYTHON, None) == (text, expected_assumption)


@pytest.mark.parametrize(("language", "header"), [("python", "\n\n# coding: gbk"), ("c", "# coding: gbk")])
def test_a_declaration_counts_only_in_the_first_two_lines_of_python(language, header):
    text = f'{header}\n"é"'
    assert decode_source(text.encode(), LANGUAGES[language], None) == (text, None)
