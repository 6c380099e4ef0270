import base64
import logging
import ssl
import subprocess
import time
import traceback
from email.utils import formatdate

import pytest

from lessmore_ir import maven
from tests.support.maven_repository import COORDINATES, JAR_CONTENT, JAR_PATH, Response, run_maven_repository

CA_VARIABLES = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"]


@pytest.fixture
def repository(monkeypatch):
    with run_maven_repository() as repository:
        monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"http://user:hunter2@{repository.address}/")
        yield repository


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    """The seconds that each retry would have waited."""
    recorded_delays = []
    monkeypatch.setattr(maven._download_with_retries.retry, "sleep", recorded_delays.append)
    return recorded_delays


@pytest.fixture
def download_jar(tmp_path):
    def download():
        maven.download_artifact(COORDINATES, tmp_path / "library.jar")
        return (tmp_path / "library.jar").read_bytes()

    return download


def get_credentials(repository):
    return base64.b64decode(repository.request_headers[-1]["Authorization"].removeprefix("Basic ")).decode()


def test_an_empty_sha1_file_does_not_affect_the_download(repository, download_jar):
    repository.responses = [Response()]
    assert download_jar() == JAR_CONTENT


def test_a_redirect_is_followed(repository, download_jar):
    repository.responses = [Response(302, {"Location": JAR_PATH}), Response()]
    assert download_jar() == JAR_CONTENT


@pytest.mark.parametrize(
    ("status_code", "expected_message", "expected_request_count"),
    [
        (401, "401 Unauthorized.*credentials", 1),
        (403, "403 Forbidden.*credentials", 1),
        (404, "404 Not Found", 1),
        (503, "503 Service Unavailable", 4),
    ],
)
def test_an_error_names_the_status_but_not_the_password(
    repository, download_jar, caplog, status_code, expected_message, expected_request_count
):
    caplog.set_level(logging.DEBUG)
    repository.responses = [Response(status_code)] * 10
    with pytest.raises(maven.DownloadError, match=expected_message) as error:
        download_jar()
    assert len(repository.request_headers) == expected_request_count
    assert "hunter2" not in str(error.value) + caplog.text


def test_transient_failures_are_retried_with_exponential_backoff(repository, download_jar, delays):
    repository.responses = [Response(503), Response(body=b"truncated"), Response(429), Response()]
    assert download_jar() == JAR_CONTENT
    assert delays == [0.5, 1, 2]


@pytest.mark.parametrize(
    ("header", "expected_delay"), [("7", 7), ("86400", 60), ("-1", 0), ("nan", 0), ("soon", 0.5)]
)
def test_retry_after_sets_the_delay(repository, download_jar, delays, header, expected_delay):
    repository.responses = [Response(503, {"Retry-After": header}), Response()]
    assert download_jar() == JAR_CONTENT
    assert delays == [expected_delay]


def test_retry_after_can_be_a_date(repository, download_jar, delays):
    repository.responses = [
        Response(429, {"Retry-After": formatdate(time.time() + 50, usegmt=True)}),
        Response(),
    ]
    assert download_jar() == JAR_CONTENT
    assert 30 < delays[0] <= 50


@pytest.mark.parametrize(
    "password", ["left/right", "123/right", "/right", "left?right", "left#right", "l@x/right"]
)
def test_an_unencoded_password_is_rejected_without_being_shown(
    repository, download_jar, monkeypatch, password
):
    monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"http://127.0.0.1:{password}@{repository.address}")
    with pytest.raises(maven.DownloadError, match="Percent-encode") as error:
        download_jar()
    output = "".join(traceback.format_exception(error.value))
    assert "left" not in output and "right" not in output


def test_a_percent_encoded_password_is_sent_decoded(repository, download_jar, monkeypatch):
    monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"http://user:left%2Fright@{repository.address}")
    repository.responses = [Response()]
    download_jar()
    assert get_credentials(repository) == "user:left/right"


def test_credentials_are_read_from_netrc(repository, download_jar, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login user password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"http://{repository.address}")
    repository.responses = [Response()]
    download_jar()
    assert get_credentials(repository) == "user:secret"


@pytest.mark.parametrize("variable", CA_VARIABLES)
def test_a_private_certificate_authority_is_trusted_once_configured(
    download_jar, monkeypatch, tmp_path, variable
):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with run_maven_repository(context) as repository:
        repository.responses = [Response()]
        monkeypatch.setenv("LESSMORE_MAVEN_MIRROR", f"https://{repository.address}")
        with pytest.raises(maven.DownloadError, match=r"CERTIFICATE_VERIFY_FAILED.*SSL_CERT_FILE"):
            download_jar()
        monkeypatch.setenv(variable, str(certificate))
        assert download_jar() == JAR_CONTENT


@pytest.mark.parametrize("variable", CA_VARIABLES)
def test_a_missing_ca_bundle_is_reported(repository, download_jar, monkeypatch, tmp_path, variable):
    monkeypatch.setenv(variable, str(tmp_path / "missing.pem"))
    with pytest.raises(maven.DownloadError, match=variable):
        download_jar()
