import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.json_lines import JsonLinesReader, append_record

# Covers every kind of JSON token, so that a truncation can split each.
PAYLOAD = {"text": 'a "b" \\ é \U0001f600\n', "values": [True, False, None, -1.5e-7, {}, []]}


def read_ids(path):
    return [record.fields["id"] for record in JsonLinesReader(path).read_records()]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "records.jsonl"
    for record_id in range(3):
        append_record(path, {"id": record_id, **PAYLOAD})
    return path


def test_any_text_round_trips(tmp_path):
    fields = {"text": "line\nbreaks\u2028\x85\r, a lone surrogate \ud83d and \x00"}
    append_record(path := tmp_path / "records.jsonl", fields)
    assert [record.fields for record in JsonLinesReader(path).read_records()] == [{"version": 1, **fields}]


def test_a_write_interrupted_at_any_byte_loses_only_that_record(path):
    data = path.read_bytes()
    for size in range(data.rindex(b"\n", 0, -1) + 1, len(data) - 1):
        path.write_bytes(data[:size])
        assert read_ids(path) == [0, 1]
        append_record(path, {"id": 3})
        assert [json.loads(line)["id"] for line in path.read_text().splitlines()] == [0, 1, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("suffix", ["", "\n", '\n{"version":1,"id'])
def test_a_file_saved_by_another_program_can_be_read_and_appended_to(path, encoding, newline, suffix):
    path.write_text(path.read_text().rstrip() + suffix, encoding=encoding, newline=newline)
    assert read_ids(path) == [0, 1, 2]
    append_record(path, {"id": 3})
    assert read_ids(path) == [0, 1, 2, 3]


@pytest.mark.parametrize("separator", ["", " ", "\ufeff", "\n\ufeff", "\n\n"])
def test_joined_records_are_all_read(path, separator):
    path.write_text(path.read_text().replace("\n", separator), encoding="utf-8")
    assert read_ids(path) == [0, 1, 2]


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: line[:30] + b"\n",
        lambda line: line[:30],
        lambda line: line[30:],
        lambda line: line.replace(b'"id"', b'id"'),
        lambda line: line.replace(b"text", b"t\xffxt"),
        lambda line: b"\0" * 40 + b"\n",
        lambda line: b"[" * 100_000 + b"\n",
        lambda line: b"[1]\n",
    ],
    ids=["truncated", "truncated and joined", "no start", "syntax", "encoding", "zeros", "nesting", "array"],
)
def test_a_damaged_line_is_an_error_with_its_line_number(path, damage):
    first, second, third = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(first + damage(second) + third.rstrip())
    with pytest.raises(DocumentError, match=r"records\.jsonl, line 2 is not"):
        read_ids(path)


@pytest.mark.parametrize("last_line", ['{"version":1,"id"\n', '{"version":1,,"id":3}', "notes"])
def test_a_damaged_last_line_is_neither_passed_over_nor_removed(path, last_line):
    path.write_text(path.read_text() + last_line)
    with pytest.raises(DocumentError, match="line 4 is not JSON"):
        read_ids(path)
    append_record(path, {"id": 4})
    assert last_line in path.read_text()


def test_a_newer_format_version_is_rejected(path):
    path.write_text(path.read_text() + '{"version": 2}\n')
    with pytest.raises(DocumentError, match="line 4 has format version 2"):
        read_ids(path)


def test_each_record_of_a_growing_file_is_read_once(tmp_path):
    line = json.dumps({"version": 1, "id": 0})
    (path := tmp_path / "growing.jsonl").touch()
    reader, record_counts = JsonLinesReader(path), []
    with path.open("a") as file:
        for chunk in (line[:5], line[5:], "\n", line[:15]):
            print(chunk, end="", file=file, flush=True)
            record_counts.append(len(list(reader.read_records())))
    assert record_counts == [0, 1, 0, 0]
    append_record(path, {"id": 1})
    assert [(record.fields["id"], record.location[-6:]) for record in reader.read_records()] == [
        (1, "line 2")
    ]


def test_concurrent_writers_lose_no_record(tmp_path):
    path = tmp_path / "records.jsonl"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda index: append_record(path, {"id": index, "text": "x" * 300_000}), range(24)))
    assert sorted(read_ids(path)) == list(range(24))
