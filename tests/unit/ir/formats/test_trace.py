import os

import pytest

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.trace import (
    HostToolCall,
    Notice,
    Prompt,
    Reply,
    ToolRequest,
    TraceWriter,
    read_events,
)


def test_events_round_trip_through_a_private_file(tmp_path):
    events = [
        Prompt(role="user", text="Which?"),
        Reply(text="", requests=[ToolRequest(id="1", tool="find_calls", arguments="{")]),
        HostToolCall(started="2026-01-01 00:00:00+00:00", host="editor", tool="find_calls", arguments={}),
        Notice(text="Retrying.", seconds=2),
    ]
    path = tmp_path / "trace.jsonl"
    for event in events:
        TraceWriter(path).append(event)
    assert read_events(path) == events
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "content", ["class Main {}", '{"version":1,"configuration":{}}', '{"version":2,"kind":""}']
)
def test_a_file_with_other_content_is_not_modified(tmp_path, content):
    (path := tmp_path / "other").write_text(content)
    with pytest.raises(DocumentError, match="Choose another file"):
        TraceWriter(path)
    assert path.read_text() == content
