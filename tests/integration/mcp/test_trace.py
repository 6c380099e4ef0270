import os

import anyio
import pytest
from mcp import Client
from mcp.server.lowlevel import Server

from lessmore_client.connection.session import connect
from lessmore_client.errors import ToolError
from lessmore_ir.formats.trace import read_events
from lessmore_mcp.cli import main
from lessmore_mcp.trace import TraceRecorder


@pytest.mark.anyio
async def test_calls_are_appended_after_an_unfinished_line(shop, tmp_path):
    trace_path = tmp_path / "calls.jsonl"
    trace_path.write_text('{"version":1,"kind":"too')
    async with connect([shop], "--trace", str(trace_path)) as connection:
        await connection.open_project(shop)
        result = await connection.call_tool("find_methods", {"name": "*"})
        with pytest.raises(ToolError) as raised:
            await connection.call_tool("find_methods", {"nmae": "*"})
    events = read_events(trace_path)
    first_call, *_, valid_call, invalid_call = events
    assert all(event.host for event in events)
    assert first_call.tool == "open_project"
    assert (valid_call.arguments, valid_call.cpgql, valid_call.result) == (
        {"name": "*"},
        result["cpgql"],
        result,
    )
    assert (invalid_call.error, invalid_call.error_kind) == (str(raised.value), "invalid")


@pytest.mark.anyio
async def test_a_cancelled_call_is_recorded_in_a_private_file(tmp_path):
    cancel_scope = anyio.CancelScope()

    async def cancel_and_block(context, params):
        cancel_scope.cancel()
        await anyio.sleep_forever()

    server = Server("slow", on_call_tool=cancel_and_block)
    server.middleware.append(TraceRecorder(trace_path := tmp_path / "calls.jsonl"))
    async with Client(server) as client:
        with cancel_scope:
            await client.call_tool("slow", {})
    assert [(event.tool, event.error_kind) for event in read_events(trace_path)] == [("slow", "cancelled")]
    assert os.name == "nt" or trace_path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "content", ["class Main {}", '{"version":1,"configuration":{}}', '{"version":2,"kind":""}']
)
def test_a_file_that_is_not_a_trace_is_not_modified(tmp_path, capsys, content):
    (path := tmp_path / "existing").write_text(content)
    assert main(["--trace", str(path), str(tmp_path)]) == 2
    assert "Choose another file" in capsys.readouterr().err
    assert path.read_text() == content
