"""Runs `lessmore-mcp --http` on a free loopback port."""

import os
import subprocess
from contextlib import contextmanager

import httpx2

from tests.support.commands import get_command_path

INITIALIZE_REQUEST = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@contextmanager
def start_http_process(*arguments, token):
    """Yields the process and its URL. With an empty `token`, the server generates one."""
    command = [get_command_path("lessmore-mcp"), "--http", "--port", "0", *map(str, arguments)]
    environment = os.environ | {"LESSMORE_TOKEN": token}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stderr.readline().split()[-1]
        finally:
            process.terminate()


@contextmanager
def run_http_server(*arguments, token):
    with start_http_process(*arguments, token=token) as (_, url):
        yield url


def post_initialize(url, headers):
    """Returns the HTTP status."""
    headers = {"Accept": "application/json, text/event-stream"} | headers
    return httpx2.post(url, json=INITIALIZE_REQUEST, headers=headers, trust_env=False, timeout=60).status_code
