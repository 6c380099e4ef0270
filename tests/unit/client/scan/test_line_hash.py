"""The expected hashes are published test vectors of `github/codeql-action`."""

import pytest

from lessmore_client.scan.line_hash import hash_line


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_hashes_equal_those_of_the_upload_action(newline):
    source_text = " a\nb\n  \t\tc\n d".replace("\n", newline)

    assert [hash_line(source_text, line_number) for line_number in range(1, 6)] == [
        "271789c17abda88f:1",
        "54703d4cd895b18:1",
        "180aee12dab6264:1",
        "a23a3dc5e078b07b:1",
        None,
    ]


def test_identical_lines_are_numbered():
    source_text = "Lorem ipsum dolor sit amet.\n" * 10

    assert [hash_line(source_text, line_number) for line_number in (1, 6, 7)] == [
        "a7f2ff13bc495cf2:1",
        "a7f2ff13bc495cf2:6",
        "a7f2ff1481e87703:1",
    ]
