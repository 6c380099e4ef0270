"""Jars from a Maven repository, each verified against a pinned SHA-256 before its first use."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
lazy from concurrent.futures import ThreadPoolExecutor

from lessmore_engine.cache import directories
from lessmore_engine.errors import EngineError
from lessmore_engine.progress import Progress, ProgressCallback, ignore_progress
lazy from lessmore_ir.maven import DownloadError, download_artifact

_JAR_LISTS_DIRECTORY = Path(__file__).parent / "jars"
_MAX_PARALLEL_DOWNLOADS = 4


class Artifact(NamedTuple):
    coordinates: str
    """`group:artifact:version[:classifier]`."""
    size: int
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{'-'.join(self.coordinates.split(':')[1:])}-{self.sha256[:8]}.jar"

    def matches_checksum(self, file: Path) -> bool:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self.sha256


def read_pinned_artifacts(*list_names: str) -> list[Artifact]:
    """The artifacts in `jars/<name>.txt`, for each of `list_names`."""
    lines = (
        line
        for name in list_names
        for line in (_JAR_LISTS_DIRECTORY / f"{name}.txt").read_text().splitlines()
    )
    return [Artifact(coordinates, int(size), sha256) for coordinates, size, sha256 in map(str.split, lines)]


def find_missing_artifacts(artifacts: Sequence[Artifact], *, rehash: bool = False) -> list[Artifact]:
    """The artifacts that are absent or truncated. With `rehash`, also those with a wrong checksum."""
    jar_directory = directories.get_private_directory("jars")

    def is_present(artifact: Artifact) -> bool:
        file = jar_directory / artifact.file_name
        has_expected_size = file.exists() and file.stat().st_size == artifact.size
        return has_expected_size and (not rehash or artifact.matches_checksum(file))

    return [artifact for artifact in dict.fromkeys(artifacts) if not is_present(artifact)]


def fetch_artifacts(
    artifacts: Sequence[Artifact], on_progress: ProgressCallback = ignore_progress, *, rehash: bool = False
) -> list[Path]:
    """Downloads the missing artifacts, and returns the paths of all."""
    jar_directory = directories.get_private_directory("jars")
    if missing_artifacts := find_missing_artifacts(artifacts, rehash=rehash):
        downloaded_bytes, total_bytes = 0, sum(artifact.size for artifact in missing_artifacts)
        stage = f"Downloading Joern ({total_bytes / 2**20:.0f} MB, once)"
        on_progress(Progress(0, stage))
        with ThreadPoolExecutor(_MAX_PARALLEL_DOWNLOADS) as pool:
            for size in pool.map(
                lambda artifact: _install_artifact(artifact, jar_directory), missing_artifacts
            ):
                downloaded_bytes += size
                on_progress(Progress(downloaded_bytes / total_bytes, stage))
    return [jar_directory / artifact.file_name for artifact in artifacts]


def remove_corrupt_artifacts() -> None:
    """Hashing every jar is too slow for each start, so this is called only after a failure."""
    artifacts = read_pinned_artifacts(*(file.stem for file in _JAR_LISTS_DIRECTORY.iterdir()))
    for artifact in find_missing_artifacts(artifacts, rehash=True):
        (directories.get_private_directory("jars") / artifact.file_name).unlink(missing_ok=True)


def _install_artifact(artifact: Artifact, jar_directory: Path) -> int:
    with directories.create_temporary_directory() as download_directory:
        file = download_directory / artifact.file_name
        try:
            download_artifact(artifact.coordinates, file)
        except DownloadError as error:
            raise EngineError(
                f"Could not download {artifact.coordinates}. {error} Run `lessmore-mcp --setup` with a "
                "network connection, or set LESSMORE_MAVEN_MIRROR to a reachable Maven repository."
            ) from None
        if not artifact.matches_checksum(file):
            raise EngineError(
                f"The download of {artifact.coordinates} does not match its pinned SHA-256, and was "
                "deleted. Try again, or set LESSMORE_MAVEN_MIRROR to another Maven repository."
            )
        file.replace(jar_directory / artifact.file_name)
    return artifact.size
