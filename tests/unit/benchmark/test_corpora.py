import subprocess
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from lessmore_benchmark.corpora import Corpus, compute_checksum, locate_corpus
from lessmore_client.errors import UserError

SOURCE = "class Till {\n}\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/src").mkdir(parents=True)
    (tmp_path / "shop/src/Till.java").write_text(SOURCE)
    return tmp_path / "shop"


def commit_all(directory):
    git = ["git", "-C", str(directory), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Change"]:
        subprocess.run([*git, *command], check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


@pytest.fixture
def jar(tmp_path, monkeypatch):
    """The path from which a loopback Maven repository serves the sources of org.shop:till:1.0."""
    directory = tmp_path / "maven/org/shop/till/1.0"
    directory.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "maven")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"http://me:hunter2@127.0.0.1:{server.server_port}/")
        yield directory / "till-1.0-sources.jar"
        server.shutdown()


def publish_jar(jar, source):
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("Till.java", source)


def test_git_checks_out_the_pinned_commit(project, home):
    corpus = Corpus(git=project.as_uri(), commit=commit_all(project), root="src")
    (project / "src/Till.java").write_text("class Changed {}")
    commit_all(project)

    root = locate_corpus("shop", corpus)

    assert root.is_relative_to(home)
    assert (root / "Till.java").read_text() == SOURCE


def test_a_fetch_from_a_git_hook_does_not_modify_the_users_repository(project, tmp_path, monkeypatch):
    corpus = Corpus(git=project.as_uri(), commit=commit_all(project))
    user_repository = tmp_path / "own"
    user_repository.mkdir()
    (user_repository / "notes.txt").write_text("mine")
    commit_all(user_repository)
    original_contents = [(user_repository / ".git" / name).read_bytes() for name in ("HEAD", "index")]
    monkeypatch.setenv("GIT_DIR", str(user_repository / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(user_repository / ".git/index"))

    assert (locate_corpus("shop", corpus) / "src/Till.java").is_file()
    assert [(user_repository / ".git" / name).read_bytes() for name in ("HEAD", "index")] == original_contents


def test_a_failed_fetch_suggests_a_local_copy(project):
    commit_all(project)
    with pytest.raises(UserError, match=r"(?s)Could not fetch shop.*--corpus shop=DIR"):
        locate_corpus("shop", Corpus(git=project.as_uri(), commit="1" * 40))


def test_a_sources_jar_is_downloaded_once(jar, project):
    publish_jar(jar, SOURCE)
    corpus = Corpus(maven="org.shop:till:1.0", sha256=compute_checksum(project / "src"))
    root = locate_corpus("till", corpus)
    jar.unlink()

    assert locate_corpus("till", corpus) == root
    assert (root / "Till.java").read_text() == SOURCE


def test_a_download_with_the_wrong_checksum_is_rejected_and_not_cached(jar, project):
    corpus = Corpus(maven="org.shop:till:1.0", sha256=compute_checksum(project / "src"))
    publish_jar(jar, "class Tampered {}")
    with pytest.raises(UserError, match="not the version of till"):
        locate_corpus("till", corpus)

    publish_jar(jar, SOURCE)
    assert (locate_corpus("till", corpus) / "Till.java").read_text() == SOURCE


def test_an_error_omits_the_mirrors_password(jar):
    with pytest.raises(UserError, match="Could not fetch till") as error:
        locate_corpus("till", Corpus(maven="org.shop:till:1.0"))
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("subdirectory", [".", "src"])
def test_a_local_copy_may_be_the_checkout_or_its_root(project, home, subdirectory):
    corpus = Corpus(maven="org.shop:till:1.0", root="src", sha256=compute_checksum(project / "src"))

    assert locate_corpus("shop", corpus, project / subdirectory) == project / "src"
    assert not home.exists()


def test_a_local_copy_of_another_version_is_rejected(project):
    corpus = Corpus(maven="org.shop:till:1.0", sha256=compute_checksum(project))
    (project / "src/Till.java").write_text("\n" + SOURCE)

    with pytest.raises(UserError, match=r"not the version of shop .*org\.shop:till:1\.0"):
        locate_corpus("shop", corpus, project)


def test_the_checksum_ignores_line_endings_and_other_files_but_not_names(project):
    original_checksum = compute_checksum(project)
    (project / "src/Till.java").write_bytes(SOURCE.replace("\n", "\r\n").encode())
    (project / ".DS_Store").write_bytes(b"\0")
    assert compute_checksum(project) == original_checksum

    (project / "src/Till.java").rename(project / "Till.java")
    assert compute_checksum(project) != original_checksum


def test_the_checksum_equals_that_of_suite_format_version_1(tmp_path):
    for suffix in ["java", "py", "c", "h", "cc", "cpp", "hpp", "cxx", "js"]:
        (tmp_path / f"a.{suffix}").write_text(suffix)
    assert compute_checksum(tmp_path) == "73c7d443bba7df3c55001a23548510fffe055f518b438ece078c3bad34a2ef7b"
