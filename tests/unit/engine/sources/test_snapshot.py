import os

import pytest

from lessmore_engine.errors import InvalidRequestError, RequestRejectedError
from lessmore_engine.sources import listing, snapshot
from lessmore_engine.sources.location import ProjectLocation
from lessmore_ir import diagnostics
from tests.engine_support import write_files
from tests.support.git import commit_files


def take_snapshot(root, language=None, config_path=None):
    return snapshot.take_snapshot(ProjectLocation(root, root, config_path), language)[0]


def create_empty_files(root, *paths):
    return write_files(root, dict.fromkeys(paths, ""))


def test_installed_packages_pipes_and_the_cache_are_skipped(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_HOME", str(tmp_path / "cache"))
    create_empty_files(tmp_path, "app.py", "node_modules/gyp/gyp.py", "cache/staged.py")
    write_files(tmp_path, {"env/pyvenv.cfg": "", "env/.gitignore": "*", "env/lib/six.py": ""})
    os.mkfifo(tmp_path / "pipe.py")
    os.mkfifo(tmp_path / ".gitignore")
    result = take_snapshot(tmp_path)
    assert (list(result.sources), result.diagnostics) == (["app.py"], [])


def test_a_virtual_environment_does_not_hide_the_sources_beside_it(tmp_path):
    create_empty_files(tmp_path, "api/pyvenv.cfg", "api/lib/six.py", "api/app.py", "api/views/home.py")
    assert list(take_snapshot(tmp_path).sources) == ["api/app.py", "api/views/home.py"]


def test_tracked_files_are_read_even_among_installed_packages(tmp_path):
    tracked_files = ["node_modules/patch.py", "src/lib/app.py"]
    create_empty_files(tmp_path, *tracked_files, "src/pyvenv.cfg", "src/lib/six.py", "node_modules/gyp.py")
    assert list(take_snapshot(commit_files(tmp_path, *tracked_files)).sources) == tracked_files


def test_the_digest_depends_on_names_and_content_but_not_on_the_root(tmp_path):
    trees = [{"A.java": "x"}, {"A.java": "x", "notes.txt": "y"}, {"A.java": "y"}, {"B.java": "x"}]
    digests = [
        take_snapshot(write_files(tmp_path / str(index), tree)).digest for index, tree in enumerate(trees)
    ]
    assert digests[0] == digests[1] and len(set(digests)) == 3


def test_other_languages_are_reported(tmp_path):
    unsupported_files = ["Old.JAVA", "old.C", "gui.pyw", "page.php", "ui/App.vue", "ui/Menu.vue"]
    create_empty_files(tmp_path, "A.java", "a.py", "b.py", "README.md", "build.sh", *unsupported_files)
    result = take_snapshot(tmp_path)
    assert (result.language, result.language_file_counts) == ("python", {"java": 1, "python": 2})
    assert result.diagnostics == [
        diagnostics.UnselectedLanguages({"java": 1}),
        diagnostics.UnsupportedLanguages({"Vue": 2, ".JAVA": 1, "PHP": 1, ".C": 1, "Python script": 1}),
    ]


def test_an_oversized_file_is_reported(tmp_path):
    os.truncate(create_empty_files(tmp_path, "A.java", "Big.java") / "Big.java", snapshot.MAX_FILE_BYTES + 1)
    assert take_snapshot(tmp_path).diagnostics == [diagnostics.OversizedFiles(["Big.java"], 16 * 2**20)]


def test_unreadable_files_and_directories_are_reported(tmp_path, monkeypatch):
    """The path limit makes a directory unreadable even for root."""
    create_empty_files(tmp_path, "A.java", os.fsdecode(b"\xff.java"))
    monkeypatch.chdir(tmp_path)
    for _ in range(20):
        os.mkdir("d" * 250)  # noqa: PTH102
        os.chdir("d" * 250)
    [diagnostic] = take_snapshot(tmp_path).diagnostics
    assert isinstance(diagnostic, diagnostics.UnreadableFiles)
    assert [path[-6:] for path in diagnostic.files] == ["?.java", "ddddd/"]


def test_symlinks_are_reported_unless_their_target_is_listed_or_they_are_not_source(tmp_path):
    root = create_empty_files(tmp_path / "app", "src/A.java", "template.txt")
    reported_links = {"B.java": "template.txt", "C.java": "../C.java", "lib": "../lib", "lib-1.2": "../lib"}
    other_links = {
        "Alias.java": "src/A.java",
        "alias": "src",
        "logo.png": "../logo.png",
        "Stale.java": "none",
    }
    for name, target in (reported_links | other_links).items():
        (root / name).symlink_to(target)
    assert take_snapshot(root).diagnostics == [diagnostics.SymlinkedFiles(list(reported_links))]


def test_without_an_index_ignored_source_files_are_counted(tmp_path):
    create_empty_files(tmp_path, "A.java", "Generated.java", "com/build/B.java", "com/build/B.class")
    write_files(tmp_path, {".gitignore": "build/\nGenerated.java"})
    assert take_snapshot(tmp_path).diagnostics == [diagnostics.GitignoredFiles(2)]


@pytest.mark.parametrize(
    ("module", "limit"),
    [(snapshot, "MAX_FILE_COUNT"), (snapshot, "MAX_PROJECT_BYTES"), (listing, "MAX_ENTRY_COUNT")],
)
def test_a_project_over_a_limit_is_rejected(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    write_files(tmp_path, dict.fromkeys(["A.java", "B.java", "C.java"], "x"))
    with pytest.raises(RequestRejectedError, match="subdirectories"):
        take_snapshot(tmp_path)


def test_omitted_directories_do_not_count_towards_the_entry_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MAX_ENTRY_COUNT", 3)
    create_empty_files(tmp_path, "A.java", *(f"build/{index}.java" for index in range(5)))
    assert list(take_snapshot(write_files(tmp_path, {".gitignore": "build"})).sources) == ["A.java"]


def test_excluded_files_are_counted_and_appear_in_no_other_diagnostic(tmp_path):
    create_empty_files(tmp_path, "A.java", "ATest.java", "KeepTest.java", "src/vendor/B.java", "ui/app.js")
    os.truncate(
        create_empty_files(tmp_path, "vendor/Big.java") / "vendor/Big.java", snapshot.MAX_FILE_BYTES + 1
    )
    (tmp_path / "shared").symlink_to("../shared")
    write_files(
        tmp_path, {"lessmore.toml": 'exclude = ["/vendor/", "*.js", "*Test.java", "!Keep*", "shared/"]'}
    )
    result = take_snapshot(commit_files(tmp_path, "."))
    assert list(result.sources) == ["A.java", "KeepTest.java", "src/vendor/B.java"]
    assert result.diagnostics == [diagnostics.ExcludedFiles(3)]


def test_excluding_every_source_file_is_an_error(tmp_path):
    write_files(tmp_path, {"A.java": "", "lessmore.toml": 'exclude = ["*"]'})
    with pytest.raises(InvalidRequestError, match=r"Excluded by the configuration: 1 path, such as A\.java"):
        take_snapshot(tmp_path)


def test_a_user_config_replaces_that_of_the_project(tmp_path):
    root = create_empty_files(tmp_path / "app", "A.java", "B.java")
    write_files(
        tmp_path, {"trusted.toml": 'exclude = ["B.java"]', "app/lessmore.toml": 'exclude = ["A.java"] ]'}
    )
    assert list(take_snapshot(root, config_path=tmp_path / "trusted.toml").sources) == ["A.java"]


@pytest.mark.parametrize(
    "create_config",
    [
        lambda path: path.mkdir(),
        lambda path: path.symlink_to("none"),
        lambda path: path.write_text("exclude = ["),
        lambda path: path.write_text('encoding = "klingon"'),
    ],
    ids=["directory", "dangling link", "syntax", "encoding"],
)
def test_an_invalid_config_is_an_error(tmp_path, create_config):
    create_config(create_empty_files(tmp_path, "A.java") / "lessmore.toml")
    with pytest.raises(InvalidRequestError, match=r"lessmore\.toml"):
        take_snapshot(tmp_path)


def test_a_missing_user_config_is_an_error(tmp_path):
    with pytest.raises(InvalidRequestError, match=r"trusted\.toml does not exist"):
        take_snapshot(create_empty_files(tmp_path, "A.java"), config_path=tmp_path / "trusted.toml")


def test_files_in_an_undeclared_encoding_are_reported_until_it_is_configured(tmp_path):
    files = {
        "A.java": "// Отчёт".encode("cp1251"),
        "B.java": "// Отчёт",
        "C.java": "// café".encode() + b"\xa0",
    }
    assumed = take_snapshot(write_files(tmp_path, files))
    assert assumed.diagnostics == [
        diagnostics.AssumedEncoding(["C.java"], "utf-8"),
        diagnostics.AssumedEncoding(["A.java"], "windows-1252"),
    ]
    configured = take_snapshot(write_files(tmp_path, {"lessmore.toml": 'encoding = "cp1251"'}))
    assert configured.sources["A.java"].decode() == configured.sources["B.java"].decode() == "// Отчёт"
    assert configured.diagnostics == [] and configured.digest != assumed.digest
