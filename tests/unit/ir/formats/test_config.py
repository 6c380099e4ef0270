import pytest

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.config import parse_config

TEXT = 'version = 1\nexclude = ["/größe/", "*.js"]\nencoding = "gbk"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_values_do_not_depend_on_the_encoding_or_line_endings(encoding, newline):
    config = parse_config(TEXT.replace("\n", newline).encode(encoding))
    assert (config.exclude, config.encoding) == (("/größe/", "*.js"), "gbk")


@pytest.mark.parametrize(("name", "encoding"), [("生成", "gbk"), ("тесты", "cp1251"), ("a", "utf-16-le")])
def test_a_value_in_an_unsupported_encoding_is_an_error(name, encoding):
    with pytest.raises(DocumentError, match=r"trusted\.toml: .*Save it as UTF-8"):
        parse_config(f'exclude = ["{name}"]'.encode(encoding), "trusted.toml")


def test_a_comment_in_another_encoding_is_harmless_and_the_assumed_encoding_is_logged(caplog):
    assert parse_config('# тесты\nexclude = "tests/"'.encode("cp1251")).exclude == ("tests/",)
    assert "lessmore.toml is not valid UTF-8; assumed windows-1252" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "format version is 2"),
        ("[presets.a", "Expected ']'"),
        ("[presets.a]\nsink = []", "presets.a.sink: Extra inputs"),
        ('[presets.a]\nexclude = ["b"]', "presets.a.exclude: Extra inputs"),
        ('encoding = "gkb"', "unknown text encoding 'gkb'"),
        ('encoding = "base64"', "unknown text encoding 'base64'"),
        ('exclude = ["./build"]', "'./build' matches no file"),
        (r"exclude = ['src\generated']", "matches no file"),
        ('version = "1"', "version: expected a number without quotes"),
        ('exclude = [""]', "'' matches no file"),
    ],
)
def test_an_invalid_file_is_an_error_that_names_the_file_and_the_key(text, message):
    with pytest.raises(DocumentError, match=f"lessmore.toml: .*{message}"):
        parse_config(text.encode())
