import os
import shutil

import pytest

from lessmore_engine.sources import watcher
from lessmore_engine.sources.location import ProjectLocation
from lessmore_engine.sources.snapshot import take_snapshot
from tests.engine_support import write_files
from tests.support.git import commit_files, run_git

CHANGES = {
    "edit": lambda root: write_files(root, {"src/A.java": "class B {}"}),
    "add": lambda root: write_files(root, {"src/B.java": ""}),
    "add to an empty directory": lambda root: write_files(root, {"empty/B.java": ""}),
    "save by renaming": lambda root: (write_files(root, {"src/A.tmp": ""}) / "src/A.tmp").replace(
        root / "src/A.java"
    ),
    "delete": lambda root: shutil.rmtree(root / "src"),
    "edit through a hard link": lambda root: write_files(root.parent, {"hard_link": "class C {}"}),
    "edit an inherited .gitignore": lambda root: write_files(root.parent, {".gitignore": "src"}),
    "edit info/exclude": lambda root: write_files(root.parent, {".git/info/exclude": "src"}),
    "track an ignored file": lambda root: run_git(root, "add", "--force", "build"),
    "set core.ignorecase": lambda root: run_git(root, "config", "core.ignorecase", "true"),
    "add a config": lambda root: write_files(root, {"lessmore.toml": 'exclude = ["src"]'}),
    "replace an ancestor": lambda root: (
        root.parent.rename(root.parent.with_name("old")),
        root.mkdir(parents=True),
    ),
}


@pytest.fixture(params=["inotify", "file status"])
def root(request, tmp_path, monkeypatch):
    if request.param == "file status":
        monkeypatch.setattr(watcher, "_LOCAL_FILE_SYSTEMS", set())
    files = {"app/src/A.java": "class A {}", "app/build/B.java": "", ".gitignore": "build"}
    clone = commit_files(
        write_files(tmp_path / "clone", files | {"hard_link": "", "trusted.toml": ""}), "app/src"
    )
    (clone / "app/empty").mkdir()
    os.link(clone / "hard_link", clone / "app/HardLink.java")
    for path in [clone, *clone.rglob("*")]:
        os.utime(path, (0, 0))
    return clone / "app"


def start_watcher(root, config_path=None):
    return take_snapshot(ProjectLocation(root, root, config_path))[1]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_detected_immediately(root, change):
    file_watcher = start_watcher(root)
    assert not file_watcher.has_changed()
    CHANGES[change](root)
    assert file_watcher.has_changed() and file_watcher.has_changed()


def test_a_change_of_the_user_config_is_detected(root):
    file_watcher = start_watcher(root, root.parent / "trusted.toml")
    assert not file_watcher.has_changed()
    write_files(root.parent, {"trusted.toml": 'encoding = "gbk"'})
    assert file_watcher.has_changed()


def test_a_timestamp_within_the_clock_granularity_is_not_trusted(root):
    os.utime(root / "HardLink.java")
    assert start_watcher(root).has_changed()
