"""Downloads jars from Maven Central or from LESSMORE_MAVEN_MIRROR. The caller verifies their checksums.

The mirror's URL can hold credentials, so no message or log record includes it.
"""

import netrc
import os
import re
import ssl
from contextlib import suppress
from pathlib import Path

import httpx2
import tenacity
from jgo.constants import MAVEN_CENTRAL_URL

from lessmore_ir.retry_after import parse_retry_after

_MIRROR_VARIABLE = "LESSMORE_MAVEN_MIRROR"
_CA_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_TIMEOUT_SECONDS = 30
_MAX_ATTEMPTS = 4
_BACKOFF_SECONDS = 0.5
_MAX_DELAY_SECONDS = 60
_RETRYABLE_STATUS_CODES = {408, 429, 500, 502, 503, 504}
_AMBIGUOUS_CREDENTIALS = r"//[^/?#]*:[^/?#]*[/?#].*@"


class DownloadError(Exception):
    """A download failed. The message gives the cause, but not the coordinates."""


class _RetryableError(DownloadError):
    def __init__(self, message: str, delay_seconds: float | None = None) -> None:
        super().__init__(message)
        self.delay_seconds = delay_seconds


def download_artifact(coordinates: str, destination_file: Path) -> None:
    """Downloads `group:artifact:version[:classifier]`. A failure can leave `destination_file` incomplete."""
    group, name, version, *classifier = coordinates.split(":")
    path = f"{group.replace('.', '/')}/{name}/{version}/{'-'.join([name, version, *classifier])}.jar"
    url = _get_repository_url()
    with httpx2.Client(
        base_url=url.copy_with(userinfo=b""),
        auth=_find_credentials(url),
        verify=_create_ssl_context(),
        timeout=_TIMEOUT_SECONDS,
        follow_redirects=True,
    ) as client:
        _download_with_retries(client, path, destination_file)


def _get_retry_delay(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, _RetryableError) and error.delay_seconds is not None:
        return min(error.delay_seconds, _MAX_DELAY_SECONDS)
    return tenacity.wait_exponential(_BACKOFF_SECONDS)(state)


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_RetryableError),
    stop=tenacity.stop_after_attempt(_MAX_ATTEMPTS),
    wait=_get_retry_delay,
    reraise=True,
)
def _download_with_retries(client: httpx2.Client, path: str, destination_file: Path) -> None:
    try:
        with client.stream("GET", path) as response:
            if not response.is_success:
                raise _build_status_error(response)
            with destination_file.open("wb") as file:
                file.writelines(response.iter_bytes())
    except httpx2.RequestError as error:
        message = f"The request to the Maven repository failed: {error!r}."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise DownloadError(f"{message} Set SSL_CERT_FILE to your CA bundle.") from None
        raise _RetryableError(message) from None


def _build_status_error(response: httpx2.Response) -> DownloadError:
    status_code = response.status_code
    message = (
        f"The Maven repository returned HTTP {status_code} {httpx2.codes.get_reason_phrase(status_code)}."
    )
    if status_code in _RETRYABLE_STATUS_CODES:
        return _RetryableError(f"{message} Try again later.", parse_retry_after(response.headers))
    if status_code in (401, 403):
        return DownloadError(f"{message} Check the credentials in {_MIRROR_VARIABLE} or ~/.netrc.")
    return DownloadError(message)


def _get_repository_url() -> httpx2.URL:
    text = os.environ.get(_MIRROR_VARIABLE, "").strip() or MAVEN_CENTRAL_URL
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(text)
        # An unencoded `/` would turn part of a password into the host or the path.
        if url.scheme in ("http", "https") and url.host and not re.search(_AMBIGUOUS_CREDENTIALS, text):
            return url
    raise DownloadError(
        f"{_MIRROR_VARIABLE} is not a valid http or https URL. Percent-encode `/`, `?` and `#` in the "
        "credentials (%2F, %3F, %23), and `@` in the path (%40)."
    )


def _find_credentials(url: httpx2.URL) -> httpx2.Auth | None:
    if url.userinfo:
        return httpx2.BasicAuth(url.username, url.password)
    try:
        return httpx2.NetRCAuth(os.environ.get("NETRC", str(Path.home() / ".netrc")))
    except OSError, netrc.NetrcParseError:
        return None


def _create_ssl_context() -> ssl.SSLContext:
    """Trusts SSL_CERT_FILE, SSL_CERT_DIR or the system's store, and the bundles of Requests and curl."""
    try:
        context = httpx2.create_ssl_context()
        for bundle in filter(None, map(os.environ.get, _CA_BUNDLE_VARIABLES)):
            context.load_verify_locations(*((None, bundle) if Path(bundle).is_dir() else (bundle,)))
    except OSError as error:
        variables = ", ".join(["SSL_CERT_FILE", *_CA_BUNDLE_VARIABLES])
        raise DownloadError(f"A CA bundle could not be loaded: {error}. Check {variables}.") from None
    return context
