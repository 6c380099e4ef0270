"""Each published environment variable has its effect on the commands."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lessmore_ir.home import get_home_directory
from tests.support.commands import run_command
from tests.support.http_server import post_initialize, run_http_server


@pytest.mark.parametrize(
    ("name", "value", "expected_text"),
    [
        ("LESSMORE_CACHE_MB", "777", "777 MB"),
        ("LESSMORE_HEAP_MB", "888", "888 MB"),
        ("LESSMORE_IDLE_SECONDS", "999", "999 s"),
    ],
)
def test_a_setting_is_read(tmp_path, name, value, expected_text):
    process = run_command("lessmore-mcp", "--doctor", LESSMORE_HOME=str(tmp_path), **{name: value})
    assert expected_text in process.stdout


def test_lessmore_home_sets_the_cache_directory(tmp_path):
    assert (
        f"Cache: {tmp_path}," in run_command("lessmore-mcp", "--doctor", LESSMORE_HOME=str(tmp_path)).stdout
    )


@pytest.mark.skipif(sys.platform != "linux", reason="XDG directories are a convention of Linux.")
def test_xdg_cache_home_sets_the_default_cache_directory(tmp_path):
    process = run_command("lessmore-mcp", "--doctor", LESSMORE_HOME="", XDG_CACHE_HOME=str(tmp_path))
    assert f"Cache: {tmp_path / 'lessmore'}," in process.stdout


def test_lessmore_maven_mirror_receives_the_downloads(tmp_path):
    requested_paths = []

    class EmptyMirror(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyMirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{mirror.server_port}/maven"
        process = run_command(
            "lessmore-mcp",
            "--setup",
            LESSMORE_HOME=str(tmp_path),
            LESSMORE_MAVEN_MIRROR=url,
            no_proxy="127.0.0.1",
        )
        mirror.shutdown()
    assert process.returncode == 2
    assert any(path.startswith("/maven/") for path in requested_paths)


def test_lessmore_token_is_the_bearer_token(tmp_path):
    with run_http_server(tmp_path, token="test-token") as url:
        assert post_initialize(url, {"Authorization": "Bearer test-token"}) == 200
        assert post_initialize(url, {}) == 401


def test_lessmore_endpoint_and_lessmore_model_select_the_model(shop, scripted_model):
    scripted_model.set_responses({"query_type": "methods", "name": "escapeSql"})
    process = run_command(
        "lessmore",
        "ask",
        shop,
        "Where?",
        "--json",
        LESSMORE_ENDPOINT=scripted_model.url,
        LESSMORE_MODEL="m-1",
    )
    assert json.loads(process.stdout).keys() >= {"query", "cpgql", "answer", "notes"}
    assert [request["model"] for request in scripted_model.requests] == ["m-1"]


def test_claude_config_dir_locates_the_hosts_configuration(shop, tmp_path):
    (config_directory := tmp_path / "config").mkdir()
    run_command(
        *("lessmore", "install", "claude-code", shop),
        CLAUDE_CONFIG_DIR=str(config_directory),
        HOME=str(tmp_path),
        USERPROFILE=str(tmp_path),
        LESSMORE_HOME=str(get_home_directory()),
    )
    assert "lessmore" in json.loads((config_directory / ".claude.json").read_text("utf-8"))["mcpServers"]
