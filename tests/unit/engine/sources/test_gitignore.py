"""The listed files must equal git's own."""

import os
import random
import shutil
import time

import pytest

from lessmore_engine.sources import listing
from lessmore_engine.sources.watcher import FileWatcher
from tests.engine_support import write_files
from tests.support.git import commit_files, list_git_files, run_git

LONG_NAME = "long" * 40
"""A version 4 index needs two bytes for the length of a path suffix above 127."""
DIRECTORY_NAMES = ["build", "Build", "src", "gen", "a b", "é", "[x]", LONG_NAME]
FILE_NAMES = ["A.java", "Gen.java", "b.java", "1.java", "#.java", "!.java", "gen.java"]
PATTERNS = [
    *[
        "*",
        "**",
        "***/gen",
        "/",
        "!",
        "\\",
        "# A.java",
        "\\#.java",
        "\\!.java",
        "!*/",
        "*/",
        "/*",
        "/**",
        "**/",
        "long*g",
    ],
    *["build", "build/", "/build", "!build", "!build/", "BUILD", "a b/", "a\\ b", "é", "É", "\\[x\\]", "[x]"],
    *["src/gen", "**/gen/", "gen/*", "src/**", "!**/src/**", "src/**/A.java", "**/src/**/gen/**", "src/**/"],
    *["*.java", "!*.java", "Gen*", "!Gen.java", "/A.java", "*/b.java", "?.java", "b.java  ", "\\Gen.java"],
    *[
        "[Ab].java",
        "[^A].java",
        "[!a-z].java",
        "[A-Z]*",
        "[Bb]uild",
        "[]a].java",
        "[a.java",
        "*e*.*a*a",
        "*/*/",
    ],
    *[
        "[[:digit:]].java",
        "[[:upper:]]*",
        "![[:lower:]].java",
        "[![:alnum:]].java",
        "[[:nothing:]]*",
        "*n*/**/*a",
    ],
]
TRACKED_FILES = ["app/A.java", "app/com/build/B.java", "app/out/C.java"]
TREE = dict.fromkeys([*TRACKED_FILES, "app/build/Generated.java"], "") | {".gitignore": "build/\nout\n"}


def list_sources(root, served_root=None):
    return listing.list_sources(root, served_root or root, (), FileWatcher(root, listing.affects_listing))


def list_java_files(root, served_root=None):
    return sorted(list_sources(root, served_root).files_by_language["java"])


@pytest.fixture
def clone(tmp_path):
    return commit_files(write_files(tmp_path / "clone", TREE), ".gitignore", *TRACKED_FILES)


def create_random_tree(root, generator, ignore_case):
    spellings = {}

    def choose_path(name):
        parts = [*generator.choices(DIRECTORY_NAMES, k=generator.randrange(4)), name]
        # core.ignorecase stands for a file system on which two names cannot differ only in case.
        return "/".join(spellings.setdefault(part.lower(), part) if ignore_case else part for part in parts)

    def choose_patterns():
        return generator.choice(["\n", "\r\n"]).join(generator.sample(PATTERNS, 3))

    sources = list(dict.fromkeys(choose_path(generator.choice(FILE_NAMES)) for _ in range(60)))
    ignore_files = [".gitignore", *(choose_path(".gitignore") for _ in range(6))]
    write_files(root, dict.fromkeys(sources, "") | {path: choose_patterns() for path in ignore_files})
    exclude_file = run_git(root, "rev-parse", "--git-path", "info/exclude").strip()
    write_files(root, {exclude_file: choose_patterns()})
    return sources


@pytest.mark.parametrize("seed", range(int(os.environ.get("LESSMORE_GIT_SEEDS", "60"))))
def test_random_trees_list_the_same_files_as_git(tmp_path, seed):
    generator, root = random.Random(seed), tmp_path / "clone"
    run_git(tmp_path, "init", f"--object-format={generator.choice(['sha1', 'sha256'])}", root)
    if generator.random() < 0.3:
        run_git(root, "commit", "--allow-empty", "--message", "Start")
        run_git(root, "worktree", "add", tmp_path / "worktree")
        root = tmp_path / "worktree"
    ignore_case = generator.random() < 0.4
    run_git(root, "config", "core.ignorecase", str(ignore_case))
    sources = create_random_tree(root, generator, ignore_case)
    commit_files(root, *sources[:15])
    run_git(root, "update-index", "--index-version", generator.choice("24"))
    if generator.random() < 0.5:
        run_git(root, "config", "splitIndex.maxPercentChange", "100")
        run_git(root, "update-index", "--split-index")
    write_files(root, {sources[0]: "modified"})
    run_git(root, "--literal-pathspecs", "add", "--force", sources[0], *sources[15:18])
    run_git(root, "--literal-pathspecs", "rm", "--cached", *sources[5:9])
    run_git(root, "--literal-pathspecs", "add", "--force", "--intent-to-add", sources[18])

    assert list_java_files(root) == list_git_files(root)
    subdirectory = (root / sources[1]).parent
    assert list_java_files(subdirectory) == list_git_files(subdirectory)


def test_tracked_files_that_match_a_pattern_are_listed(clone):
    assert list_java_files(clone) == list_git_files(clone) == TRACKED_FILES
    assert list_sources(clone).ignored_files == []


def test_a_linked_worktree_lists_the_same_files_as_its_clone(clone, tmp_path):
    run_git(clone, "worktree", "add", tmp_path / "worktree")
    write_files(clone, {".git/info/exclude": "Scratch.java"})
    worktree = write_files(tmp_path / "worktree", {"Scratch.java": "", "build/Generated.java": ""})
    assert list_java_files(worktree) == list_git_files(worktree) == TRACKED_FILES


@pytest.mark.parametrize("pattern", ["*.java", "modules/", "library"])
def test_a_submodule_has_its_own_rules_and_index(clone, tmp_path, pattern):
    parent = commit_files(write_files(tmp_path / "parent", {".gitignore": pattern}), ".gitignore")
    run_git(parent, "submodule", "add", "--force", clone, "modules/library")
    submodule = write_files(parent / "modules/library", {"build/Generated.java": ""})
    assert list_java_files(submodule) == list_git_files(submodule) == TRACKED_FILES
    assert list_java_files(parent) == [f"modules/library/{path}" for path in TRACKED_FILES]


@pytest.mark.parametrize("subdirectory", ["app", "app/com", "app/out"])
def test_a_served_subdirectory_uses_the_rules_and_index_of_its_clone(clone, subdirectory):
    root = write_files(clone / subdirectory, {".gitignore": "build\n*.java\n!New.java", "New.java": ""})
    assert list_java_files(root) == list_git_files(root) != []


@pytest.mark.parametrize(
    "command",
    [
        ["update-index", "--index-version", "4"],
        ["update-index", "--split-index"],
        ["sparse-checkout", "set", "--cone", "--sparse-index", "app"],
    ],
    ids=["version 4", "split", "sparse"],
)
def test_every_index_format_is_read(clone, command):
    long_path = f"app/{LONG_NAME}/{LONG_NAME}/out/D.java"
    commit_files(write_files(clone, {long_path: "", "other/notes.txt": ""}), long_path, "other")
    run_git(clone, *command)
    assert list_java_files(clone) == list_git_files(clone) == sorted([long_path, *TRACKED_FILES])


@pytest.mark.parametrize(("ignore_case", "expected"), [("true", []), ("false", ["OUT/D.java"])])
def test_core_ignorecase_applies_to_patterns(clone, ignore_case, expected):
    run_git(write_files(clone, {"OUT/D.java": ""}), "config", "core.ignorecase", ignore_case)
    assert list_java_files(clone) == list_git_files(clone) == [*expected, *TRACKED_FILES]


def test_core_ignorecase_applies_to_tracked_paths(clone):
    run_git(clone, "config", "core.ignorecase", "true")
    (clone / "app/out").rename(clone / "app/Out")
    assert "app/Out/C.java" in list_java_files(clone)


def test_core_precomposeunicode_applies_to_tracked_paths(clone):
    commit_files(write_files(clone, {"out/\u00e9.java": ""}), "out")
    run_git(clone, "config", "core.precomposeunicode", "true")
    (clone / "out/\u00e9.java").rename(clone / "out/e\u0301.java")
    assert "out/e\u0301.java" in list_java_files(clone)


def test_a_nested_worktree_does_not_duplicate_the_sources(clone):
    run_git(clone, "worktree", "add", ".worktrees/feature")
    assert list_java_files(clone) == list_git_files(clone) == TRACKED_FILES
    assert list_java_files(clone / ".worktrees/feature", clone) == TRACKED_FILES


def test_the_worktrees_of_a_bare_repository_are_listed(clone, tmp_path):
    root = write_files(tmp_path / "root", {".git": "gitdir: .bare\n"})
    run_git(tmp_path, "clone", "--bare", clone, root / ".bare")
    run_git(root, "worktree", "add", "feature")
    assert list_java_files(root) == [f"feature/{path}" for path in TRACKED_FILES]


def test_an_unrelated_nested_clone_is_listed_by_its_own_rules(clone, tmp_path):
    commit_files(write_files(tmp_path, {".gitignore": "*.java"}), ".gitignore")
    assert list_java_files(tmp_path) == [f"clone/{path}" for path in TRACKED_FILES]


INDEX_LOSSES = {
    "archive": lambda root: shutil.rmtree(root / ".git"),
    "empty repository": lambda root: (shutil.rmtree(root / ".git"), run_git(root, "init")),
    "dangling gitdir": lambda root: (
        shutil.rmtree(root / ".git"),
        write_files(root, {".git": "gitdir: ../none"}),
    ),
    "invalid gitdir": lambda root: (shutil.rmtree(root / ".git"), write_files(root, {".git": b"\0\xff"})),
    "truncated index": lambda root: os.truncate(root / ".git/index", 100),
    "archive in another clone": lambda root: (
        shutil.rmtree(root / ".git"),
        commit_files(write_files(root.parent, {"README": ""}), "README"),
    ),
}


@pytest.mark.parametrize("loss", INDEX_LOSSES)
def test_without_an_index_the_ignored_source_files_are_recorded(clone, loss):
    write_files(clone, dict.fromkeys(["build/A.class", "build/node_modules/package/index.js"], ""))
    INDEX_LOSSES[loss](clone)
    assert list_java_files(clone) == ["app/A.java"]
    assert sorted(list_sources(clone).ignored_files) == ["app/build/Generated.java", *TRACKED_FILES[1:]]


def test_an_invalid_git_config_does_not_affect_the_listing(clone):
    assert list_java_files(write_files(clone, {".git/config": b"[core\n\xff="})) == TRACKED_FILES


def test_inherited_rules_do_not_apply_if_they_ignore_the_project(tmp_path):
    files = ["app/A.java", "app/build/B.java", "app/build/build/C.java"]
    write_files(tmp_path, dict.fromkeys(files, "") | {".gitignore": "\ufeffbuild/"})
    assert list_java_files(tmp_path / "app", tmp_path) == ["A.java"]
    assert list_java_files(tmp_path / "app/build", tmp_path) == ["B.java", "build/C.java"]


def test_outside_a_repository_rules_above_the_served_directory_are_not_read(tmp_path):
    write_files(tmp_path, {"app/A.java": "", ".gitignore": "*.java"})
    assert list_java_files(tmp_path / "app") == ["A.java"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can change a file's owner")
def test_a_repository_of_another_user_above_the_project_is_not_read(clone):
    os.chown(clone / ".git", 12345, 12345)
    assert "build/Generated.java" in list_java_files(clone / "app")


@pytest.mark.parametrize("pattern", ["*a" * 30 + "*b", "**/a*/" * 20 + "b"], ids=["stars", "directories"])
def test_many_wildcards_do_not_cause_exponential_backtracking(tmp_path, pattern):
    path = "a/" * 60 + "a" * 200 + ".java"
    write_files(tmp_path, {path: "", ".gitignore": pattern})
    start_time = time.process_time()
    assert list_java_files(tmp_path) == [path]
    assert time.process_time() - start_time < 2
