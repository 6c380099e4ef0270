"""Bearer token authentication. Any client of the HTTP server can read the served source code."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lessmore_engine.errors import InvalidRequestError

_MIN_REMOTE_TOKEN_LENGTH = 16


def validate_authentication(token: str | None, no_auth: bool, is_remote: bool) -> None:
    """`token` is LESSMORE_TOKEN. `is_remote` says whether other machines can reach the server."""
    if no_auth and is_remote:
        raise InvalidRequestError("--no-auth requires a loopback --host, and excludes --allow-host.")
    if no_auth and token:
        raise InvalidRequestError(
            "--no-auth conflicts with LESSMORE_TOKEN. Omit the flag or unset the variable."
        )
    if is_remote and len(token or "") < _MIN_REMOTE_TOKEN_LENGTH:
        raise InvalidRequestError(
            "Other machines could reach this server, so LESSMORE_TOKEN must hold a bearer token of at least "
            f"{_MIN_REMOTE_TOKEN_LENGTH} characters. "
            'Generate one with: python3 -c "import secrets; print(secrets.token_urlsafe())"'
        )


@contextmanager
def create_token_file(path: Path) -> Iterator[str]:
    """Yields a new token, which `path` holds meanwhile.

    A token is never reused: while the server is down, another user can bind its port and receive the token.
    """
    token = secrets.token_urlsafe()
    for directory in (path.parent.parent, path.parent):  # `mode` does not apply to implicit parents.
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file has mode 0600, and replacing a stale file discards that file's permissions.
    with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=path.parent, delete=False) as file:
        file.write(token)
    Path(file.name).replace(path)
    try:
        yield token
    finally:
        # The port is released earlier in the shutdown, so a new server may have replaced the file.
        with suppress(FileNotFoundError):
            if path.read_text("ascii") == token:
                path.unlink()


def require_token(app: ASGIApp, token: str) -> ASGIApp:
    unauthorized_response = PlainTextResponse(
        "Missing or invalid bearer token. Send the server's LESSMORE_TOKEN, or the content of the token file "
        "that it named at startup.",
        401,
        {"WWW-Authenticate": "Bearer"},
    )

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        is_allowed = scope["type"] == "lifespan" or _has_token(Headers(scope=scope), token)
        await (app if is_allowed else unauthorized_response)(scope, receive, send)

    return handle_request


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(
        credentials.encode("latin-1"), os.fsencode(token)
    )
