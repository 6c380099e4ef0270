import socket

import pytest

from lessmore_client.cli import main
from lessmore_client.connection.session import connect_to_url
from tests.support.http_server import run_http_server


@pytest.fixture(scope="module")
def server_url(tmp_path_factory):
    with run_http_server(tmp_path_factory.mktemp("served"), token="") as url:
        yield url


@pytest.mark.anyio
async def test_the_token_of_a_loopback_server_does_not_pass_through_a_proxy(server_url, monkeypatch):
    for name in ("LESSMORE_TOKEN", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))  # It does not listen, so a request through it fails.
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")

        async with connect_to_url(server_url) as connection:
            assert (await connection.client.list_tools()).tools


def test_a_rejected_token_is_reported_without_a_traceback(server_url, scripted_model, monkeypatch, capsys):
    monkeypatch.setenv("LESSMORE_TOKEN", "not-the-token-of-this-server")
    model_options = ["--model", "scripted", "--endpoint", scripted_model.url]

    assert main(["ask", ".", "Which classes?", "--server", server_url, *model_options]) == 2
    assert "rejected the bearer token" in capsys.readouterr().err
