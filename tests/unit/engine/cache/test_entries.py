import os
import subprocess
import sys

import pytest

from lessmore_engine.cache.entries import CacheEntry
from tests.engine_support import write_files

HOLD_LEASE = "from lessmore_engine.cache.entries import CacheEntry; entry = CacheEntry('a'); print(); input()"


@pytest.fixture(autouse=True)
def cache_for_two_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_HOME", str(tmp_path))
    monkeypatch.setenv("LESSMORE_CACHE_MB", "2.5")


def build_entry(kind):
    entry = CacheEntry(kind)
    entry.ensure_built(
        lambda output_directory: write_files(output_directory, {"nested/content": b"x" * 2**20})
    )
    return entry


def list_entry_kinds(home):
    return sorted(entry.name.partition("-")[0] for entry in home.glob("entries/*"))


def test_the_least_recently_used_entry_is_evicted_first(tmp_path):
    for timestamp, kind in enumerate(["a", "b"]):
        os.utime(build_entry(kind).path, (timestamp, timestamp))
    build_entry("a")
    build_entry("c")
    assert list_entry_kinds(tmp_path) == ["a", "c"]


def test_an_entry_is_not_evicted_while_another_process_holds_a_lease(tmp_path):
    build_entry("a")
    command = [sys.executable, "-uc", HOLD_LEASE]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        for kind in "bcd":
            build_entry(kind)
        assert list_entry_kinds(tmp_path) == ["a", "d"]
        process.kill()
    build_entry("e")
    assert list_entry_kinds(tmp_path) == ["d", "e"]


@pytest.mark.parametrize("file_name", ["nested/content", "checksums.json"])
@pytest.mark.parametrize("corrupt", [lambda data: data[:-1], lambda data: b"\0" * len(data)])
def test_a_corrupt_entry_is_rebuilt(file_name, corrupt):
    file = build_entry("a").path / file_name
    expected_content = file.read_bytes()
    file.write_bytes(corrupt(expected_content))
    build_entry("a")
    assert file.read_bytes() == expected_content


def test_a_failed_build_publishes_nothing(tmp_path):
    def fail_build(output_directory):
        (output_directory / "partial").touch()
        raise OSError

    with pytest.raises(OSError):
        CacheEntry("a").ensure_built(fail_build)
    assert not list_entry_kinds(tmp_path) and not list(tmp_path.rglob("partial"))
