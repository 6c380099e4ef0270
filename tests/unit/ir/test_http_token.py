import pytest

from lessmore_ir.http_token import find_credentials, get_token_path
from lessmore_mcp.transports.authentication import create_token_file


@pytest.fixture
def token(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("LESSMORE_TOKEN", raising=False)
    with create_token_file(get_token_path("127.0.0.1", 8765)) as token:
        yield token


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_generated_token_is_sent_to_the_address_that_the_server_bound(token, host):
    assert find_credentials(f"http://{host}:8765/mcp") == ("http://127.0.0.1:8765/mcp", token)


@pytest.mark.parametrize(
    "authority", ["127.0.0.1:8766", "127.0.0.2:8765", "[::1]:8765", "other.example:8765", "127.0.0.1:x", "["]
)
def test_a_generated_token_is_not_offered_to_another_server(token, authority):
    url = f"http://{authority}/mcp"
    assert find_credentials(url) == (url, None)


def test_the_environment_variable_takes_precedence(token, monkeypatch):
    monkeypatch.setenv("LESSMORE_TOKEN", "explicit\n")
    assert find_credentials("http://127.0.0.1:8765/mcp").token == "explicit"


def test_a_stale_token_is_replaced(token):
    with create_token_file(get_token_path("127.0.0.1", 8765)) as new_token:
        assert find_credentials("http://127.0.0.1:8765/mcp").token == new_token != token


def test_a_stopping_server_keeps_the_token_of_its_successor(token):
    path = get_token_path("127.0.0.1", 8766)
    with create_token_file(path):
        path.write_text("successor")
    assert path.read_text() == "successor"
