import hashlib

import pytest

from lessmore_engine.errors import EngineError
from lessmore_engine.toolchain.artifacts import Artifact, fetch_artifacts
from tests.support.maven_repository import COORDINATES, JAR_CONTENT, Response, run_maven_repository

JAR = Artifact(COORDINATES, len(JAR_CONTENT), hashlib.sha256(JAR_CONTENT).hexdigest())


@pytest.fixture
def responses(tmp_path, monkeypatch):
    with run_maven_repository() as repository:
        monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"http://user:hunter2@{repository.address}")
        monkeypatch.setenv("LESSMORE_HOME", str(tmp_path))
        yield repository.responses


def test_a_jar_is_downloaded_once(responses):
    responses.append(Response())
    assert [fetch_artifacts([JAR])[0].read_bytes() for _ in range(2)] == [JAR_CONTENT, JAR_CONTENT]


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [(JAR_CONTENT.upper(), "pinned SHA-256"), (JAR_CONTENT[:100], "Could not download")],
    ids=["corrupt", "truncated"],
)
def test_an_invalid_download_is_not_kept(responses, tmp_path, body, expected_message):
    responses.append(Response(body=body))
    with pytest.raises(EngineError, match=expected_message):
        fetch_artifacts([JAR])
    assert not list(tmp_path.rglob("*.jar"))
    responses.append(Response())
    assert fetch_artifacts([JAR])[0].read_bytes() == JAR_CONTENT


@pytest.mark.parametrize(
    ("content", "rehash"),
    [(JAR_CONTENT[:100], False), (JAR_CONTENT.upper(), True)],
    ids=["truncated", "corrupt"],
)
def test_a_corrupt_jar_is_replaced(responses, content, rehash):
    responses += [Response(), Response()]
    fetch_artifacts([JAR])[0].write_bytes(content)
    assert fetch_artifacts([JAR], rehash=rehash)[0].read_bytes() == JAR_CONTENT


def test_an_error_names_the_artifact_and_the_remedy_but_not_the_password(responses):
    with pytest.raises(
        EngineError, match=r"org.example:library.*404.*--setup.*LESSMORE_MAVEN_MIRROR"
    ) as error:
        fetch_artifacts([JAR])
    assert "hunter2" not in str(error.value)
