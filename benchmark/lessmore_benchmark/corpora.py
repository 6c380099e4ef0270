"""The projects that tasks ask about: downloaded once at a pinned version, or given as a directory."""

import hashlib
import os
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator
lazy from filelock import FileLock

from lessmore_client.errors import UserError
from lessmore_ir.formats.documents import StrictModel
from lessmore_ir.home import get_home_directory
lazy from lessmore_ir.maven import DownloadError, download_artifact

# Part of version 1 of the suite format. Taking these from the language descriptions would invalidate the
# stored checksums whenever a language gains a suffix.
_CHECKSUM_SUFFIXES = frozenset({".java", ".py", ".c", ".h", ".cc", ".cpp", ".hpp"})
_URL_CREDENTIALS = re.compile(r"(?<=//)\S*@")


class Corpus(StrictModel):
    maven: Annotated[str, Field(pattern=r"^\w[\w.-]*:\w[\w.-]*:\w[\w.-]*$")] | None = None
    """The coordinates of a library that has a sources jar."""
    git: str | None = None
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None
    folder: Path | None = None
    root: Path = Path()
    """The subdirectory to analyse. The file names in answers are relative to it."""
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    """The result of `compute_checksum` for the root."""

    @model_validator(mode="after")
    def _validate_origin(self) -> Self:
        if sum(origin is not None for origin in (self.maven, self.git, self.folder)) != 1:
            raise ValueError("expected exactly one of maven, git and folder")
        if (self.git is None) != (self.commit is None):
            raise ValueError("git and commit must be given together")
        if self.root.anchor or ".." in self.root.parts:
            raise ValueError("root must be a subdirectory of the project")
        return self


def locate_corpus(name: str, corpus: Corpus, local_copy: Path | None = None) -> Path:
    """Returns the directory to analyse. `local_copy` is a copy of the project, or of its root."""
    project = local_copy or corpus.folder or _get_cached_copy(name, corpus)
    root = project if local_copy and not (project / corpus.root).is_dir() else project / corpus.root
    if not root.is_dir():
        raise UserError(f"The corpus {name} has no directory {root}.")
    if corpus.sha256 and (checksum := compute_checksum(root)) != corpus.sha256:
        raise UserError(
            f"{root} is not the version of {name} that the tasks were written for"
            f" ({corpus.maven or corpus.commit or 'pinned'}): its checksum is {checksum},"
            f" not {corpus.sha256}."
        )
    return root.resolve()


def compute_checksum(root: Path) -> str:
    """Covers the names and contents of the source files. CRLF and LF line endings hash alike."""
    sources = (path for path in root.rglob("*") if path.suffix in _CHECKSUM_SUFFIXES and path.is_file())
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in sources):
        content = (root / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()


def _get_cached_copy(name: str, corpus: Corpus) -> Path:
    cache_directory = get_home_directory() / "corpora"
    cache_directory.mkdir(parents=True, exist_ok=True)
    cache_key = hashlib.sha256(corpus.model_dump_json().encode()).hexdigest()[:12]
    project = cache_directory / f"{name}-{cache_key}"
    with FileLock(f"{project}.lock"):
        if not project.is_dir():
            with tempfile.TemporaryDirectory(dir=cache_directory) as staging_directory:
                staged_project = Path(staging_directory, name)
                _download_corpus(name, corpus, staged_project)
                # Only a verified copy enters the cache, so that a bad download is retried.
                locate_corpus(name, corpus, staged_project)
                staged_project.rename(project)
    return project


def _download_corpus(name: str, corpus: Corpus, destination: Path) -> None:
    try:
        if corpus.maven:
            download_artifact(f"{corpus.maven}:sources", jar := destination.with_name(f"{name}.jar"))
            with zipfile.ZipFile(jar) as archive:
                archive.extractall(destination)
        elif corpus.git and corpus.commit:
            _check_out_commit(corpus.git, corpus.commit, destination)
    except (OSError, DownloadError, zipfile.BadZipFile) as error:
        raise UserError(
            f"Could not fetch {name}: {error}\nTo use a local copy, pass --corpus {name}=DIR."
        ) from None


def _check_out_commit(url: str, commit: str, destination: Path) -> None:
    destination.mkdir()
    # Inside a git hook, the inherited GIT_DIR and GIT_INDEX_FILE point at the user's own repository.
    environment = os.environ | {
        "GIT_DIR": str(destination / ".git"),
        "GIT_WORK_TREE": str(destination),
        "GIT_INDEX_FILE": str(destination / ".git" / "index"),
    }
    for arguments in (["init"], ["fetch", "--depth=1", "--", url, commit], ["checkout", commit]):
        process = subprocess.run(["git", *arguments], env=environment, capture_output=True, errors="replace")
        if process.returncode:
            raise DownloadError(_URL_CREDENTIALS.sub("", process.stderr.strip()))
