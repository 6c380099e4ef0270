import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from mcp import Client

from lessmore_client.connection.session import connect_to_url
from lessmore_ir.http_token import get_token_path
from lessmore_mcp.cli import main
from tests.support.http_server import post_initialize, run_http_server, start_http_process

TOKEN = "a-token-made-for-this-test"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def authenticated_url(shop):
    with run_http_server(shop, "--allow-host", "team.example", token=TOKEN) as url:
        yield url


@pytest.fixture
def forbid_listening(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("The server opened a socket."))


def read_token_path(process):
    return Path(process.stderr.readline().partition(" token in ")[2].strip())


@pytest.mark.anyio
async def test_a_client_with_the_token_gets_results(authenticated_url, shop, fetch_rows, monkeypatch):
    monkeypatch.setenv("LESSMORE_TOKEN", TOKEN)
    async with connect_to_url(authenticated_url) as connection:
        await connection.open_project(shop)
        rows = (await connection.fetch_all_rows("structured_query", {"query_type": "classes"}))["rows"]
    assert rows and rows == await fetch_rows(shop, query_type="classes")


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        (AUTHORIZATION, 200),
        (AUTHORIZATION | {"Host": "team.example", "Origin": "https://team.example"}, 200),
        ({}, 401),
        ({"Authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        (AUTHORIZATION | {"Host": "other.example"}, 421),
        (AUTHORIZATION | {"Origin": "http://other.example"}, 403),
    ],
)
def test_the_token_the_host_and_the_origin_are_all_checked(authenticated_url, headers, expected_status):
    assert post_initialize(authenticated_url, headers) == expected_status


def test_by_default_a_token_is_generated_into_a_private_file_and_required(tmp_path):
    with start_http_process(tmp_path, token="") as (process, url):
        token_path = read_token_path(process)
        token = token_path.read_text()
        assert token_path == get_token_path("127.0.0.1", urlsplit(url).port)
        assert len(token) >= 32
        if os.name != "nt":
            assert (token_path.stat().st_mode & 0o777, token_path.parent.stat().st_mode & 0o777) == (
                0o600,
                0o700,
            )
        assert post_initialize(url, {}) == post_initialize(url, AUTHORIZATION) == 401
        assert post_initialize(url, {"Authorization": f"Bearer {token}"}) == 200
    assert os.name == "nt" or not token_path.exists()


@pytest.mark.anyio
async def test_the_client_finds_the_generated_token_of_each_server(tmp_path, monkeypatch):
    monkeypatch.delenv("LESSMORE_TOKEN", raising=False)
    with run_http_server(tmp_path, token="") as first_url, run_http_server(tmp_path, token="") as second_url:
        for url in (first_url, second_url.replace("127.0.0.1", "localhost")):
            async with connect_to_url(url) as connection:
                assert (await connection.client.list_tools()).tools


@pytest.mark.anyio
async def test_no_auth_serves_both_protocol_versions_without_a_token(tmp_path):
    versions = set()
    with start_http_process(tmp_path, "--no-auth", token="") as (process, url):
        assert url.startswith("http://127.0.0.1:")
        assert "Authentication is off" in process.stderr.readline()
        for mode in ("legacy", "auto"):
            async with Client(url, mode=mode) as client:
                assert "structured_query" in [tool.name for tool in (await client.list_tools()).tools]
                versions.add(client.protocol_version)
    assert len(versions) == 2


@pytest.mark.parametrize(
    ("token", "auth_options", "expected_message"),
    [
        ("", [], "LESSMORE_TOKEN must hold"),
        ("short", [], "LESSMORE_TOKEN must hold"),
        ("", ["--no-auth"], "--no-auth requires a loopback"),
    ],
)
@pytest.mark.parametrize(
    "options", [["--host", "0.0.0.0"], ["--host", "::"], ["--allow-host", "team.example"]]
)
def test_serving_other_machines_requires_a_long_token(
    options, token, auth_options, expected_message, forbid_listening, monkeypatch, capsys
):
    monkeypatch.setenv("LESSMORE_TOKEN", token)
    assert main(["--http", *options, *auth_options]) == 2
    assert expected_message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--port", "1"], "require --http"),
        (["--no-auth"], "require --http"),
        (["--http", "--port", "70000"], "0 to 65535"),
        (["--http", "--no-auth"], "conflicts with LESSMORE_TOKEN"),
        (["--timeout", "0"], "must be a positive number"),
    ],
)
def test_an_invalid_option_is_explained(options, expected_message, forbid_listening, monkeypatch, capsys):
    monkeypatch.setenv("LESSMORE_TOKEN", TOKEN)
    assert main(options) == 2
    assert expected_message in capsys.readouterr().err
