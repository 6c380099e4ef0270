"""Where the bearer token of an HTTP server is kept, and how a client finds it."""

import os
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from lessmore_ir.home import get_home_directory


class Credentials(NamedTuple):
    url: str
    token: str | None


def get_environment_token() -> str | None:
    return os.environ.get("LESSMORE_TOKEN", "").strip() or None


def get_token_path(address: str, port: int) -> Path:
    """The file for the token that a server generated when it bound the IP `address` and `port`."""
    return get_home_directory() / "tokens" / f"{str(ip_address(address)).replace(':', '_')}-{port}"


def format_url_host(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 and "[" not in host else host


def find_credentials(url: str) -> Credentials:
    """Uses `LESSMORE_TOKEN`, or else the token file of this user's server at `url`.

    For a token file, `localhost` is replaced by the address that the server bound. Otherwise the token could
    reach another user who listens on the same port of the other address family.
    """
    if token := get_environment_token():
        return Credentials(url, token)
    with suppress(ValueError):  # A host name or a malformed URL has no token file.
        parts = urlsplit(url)
        port = parts.port or 80
        for address in ("127.0.0.1", "::1") if parts.hostname == "localhost" else (parts.hostname or "",):
            with suppress(FileNotFoundError):
                token = get_token_path(address, port).read_text("ascii").strip()
                return Credentials(
                    parts._replace(netloc=f"{format_url_host(address)}:{port}").geturl(), token
                )
    return Credentials(url, None)
