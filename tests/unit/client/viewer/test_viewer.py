import json
import re

import pytest

from lessmore_client.cli import main
from lessmore_client.errors import UserError
from lessmore_client.viewer.app import Viewer
from lessmore_client.viewer.entries import EntryReader
from lessmore_client.viewer.filtering import filter_entries
from lessmore_ir.formats.trace import EVENT_LIST, HostToolCall, Prompt, Reply, ToolCall, TraceWriter
from lessmore_ir.formats.trials import append_trial
from tests.support.trial_factory import build_trial

MARKUP = "[bold]x[/nope] [@click=app.quit]y \x1b[2J"
ESCAPED_MARKUP = MARKUP.replace("\x1b", "\\x1b")
TRACE = EVENT_LIST.dump_python(
    [
        Prompt(role="user", text="Which methods, café?"),
        Reply(text=MARKUP, input_tokens=1200, output_tokens=34, seconds=2),
        ToolCall(
            tool="run_cpgql",
            arguments={"query": "cpg.method.l"},
            cpgql="cpg.method.l",
            result={"rows": [{"name": MARKUP}]},
        ),
    ]
)


@pytest.fixture
def results_path(tmp_path):
    path = tmp_path / "results.jsonl"
    append_trial(path, build_trial("S01", "A1", "wrong", query="cpg.first", trace=TRACE))
    append_trial(path, build_trial("S01", "A2", "match", query="cpg.second"))
    append_trial(path, build_trial("S01", "A2", "wrong", query="cpg.other", seed=43))
    append_trial(path, build_trial("D01", "A3", "failed", error=MARKUP, model=MARKUP))
    return path


async def press_keys(pilot, *keys):
    """Returns the text on the screen afterwards."""
    await pilot.press(*keys)
    await pilot.pause()
    return "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())


@pytest.mark.anyio
@pytest.mark.parametrize("columns", [80, 160])
async def test_a_user_can_browse_steps_compare_and_filter(results_path, columns):
    reader = EntryReader(results_path)
    async with Viewer(reader).run_test(size=(columns, 30)) as pilot:
        assert "Answer: 1 missing, 1 extra, 1 correct" in await press_keys(pilot)
        screen = await press_keys(pilot, "enter", "down", "down")
        assert ESCAPED_MARKUP in screen and "1,200+34 tokens, 2.0 s" in screen
        screen = await press_keys(pilot, "down")
        assert ESCAPED_MARKUP in screen and "cpg.method.l" in screen
        screen = await press_keys(pilot, "escape", "c")
        assert re.search(r"A1 wrong +│ A2 match", screen) and re.search(r"cpg.method.l +│ cpg.second", screen)
        screen = await press_keys(pilot, "escape", "slash", *"arch:a3", "enter")
        assert "1 of 4" in screen and ESCAPED_MARKUP in screen and "No answer: 2 missing" in screen


@pytest.mark.anyio
async def test_following_moves_to_an_appended_trial(results_path, monkeypatch):
    monkeypatch.setattr("lessmore_client.viewer.app.POLL_SECONDS", 0.01)
    reader = EntryReader(results_path)
    async with Viewer(reader, following=True).run_test() as pilot:
        append_trial(results_path, build_trial("C06", query="cpg.newest"))
        for _ in range(200):
            if "cpg.newest" in (screen := await press_keys(pilot)):
                break
        assert "cpg.newest" in screen and "5 of 5, following" in screen


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("arch:a2", [1, 2]),
        ("arch:A1,A3", [0, 3]),
        ("task:S* -outcome:match", [0, 2]),
        ("second", [1]),
        ("text:café", [0]),
    ],
)
def test_filters_select_entries(results_path, terms, expected):
    reader = EntryReader(results_path)
    entries = reader.read_entries()
    assert filter_entries(entries, terms) == [entries[index] for index in expected]


def test_a_filter_on_an_unknown_field_lists_the_fields(results_path):
    with pytest.raises(UserError, match="task, arch, outcome"):
        filter_entries(EntryReader(results_path).read_entries(), "architecture:A1")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\r"), ("utf-8", ""), ("utf-16", "\r\n")])
def test_a_pipe_gets_one_line_for_each_trial(results_path, capsys, encoding, newline):
    results_path.write_text(results_path.read_text().replace("\n", newline), encoding=encoding, newline="")
    assert main(["trace", str(results_path)]) == 0
    header, *lines, summary = capsys.readouterr().out.splitlines()
    assert header.split()[:3] == ["task", "arch", "outcome"]
    assert [line.split()[2] for line in lines] == ["wrong", "match", "wrong", "failed"]
    assert summary == "2 wrong, 1 match, 1 failed"


def test_printed_steps_keep_model_output_as_text(results_path, capsys):
    assert main(["trace", str(results_path), "--steps", "--filter", "arch:A1"]) == 0
    output = capsys.readouterr().out
    assert output.count(ESCAPED_MARKUP) == 2 and "- b\n+ c\n✓ a" in output


def test_the_steps_of_one_question_are_listed(tmp_path, capsys):
    path = tmp_path / "asked.jsonl"
    path.write_text("".join(json.dumps({"version": 1, **event}) + "\n" for event in TRACE))
    assert main(["trace", str(path)]) == 0
    _, prompt, reply, call, _ = capsys.readouterr().out.splitlines()
    assert (
        prompt.endswith("Which methods, café?")
        and reply.endswith(ESCAPED_MARKUP)
        and call.startswith("run_cpgql")
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"version":2}', "line 5 has format version 2"),
        ("a,b", "line 5 is not JSON"),
        ('{"version":1,"ki', "line 5 is not JSON"),
        ("{}", "line 5 is not a trial"),
    ],
)
def test_an_unreadable_line_is_an_error_with_its_line_number(results_path, capsys, line, message):
    results_path.write_text(f"{results_path.read_text()}{line}\n")
    assert main(["trace", str(results_path)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.anyio
async def test_the_comparison_shows_a2s_json_and_a3s_calls_instead_of_their_cpgql(tmp_path):
    calls = {
        "A2": ToolCall(tool="structured_query", arguments={"query_type": "calls"}, cpgql="cpg.mapped"),
        "A3": ToolCall(tool="find_calls", arguments={"name": "exec"}, cpgql="cpg.mapped"),
    }
    path = tmp_path / "results.jsonl"
    for name, call in calls.items():
        append_trial(path, build_trial("S01", name, query="cpg.mapped", trace=[call.model_dump()]))
    async with Viewer(EntryReader(path)).run_test(size=(80, 30)) as pilot:
        screen = await press_keys(pilot, "c")
    assert re.search(r'{"query_type": "calls"} +│ find_calls {"name": "exec"}', screen)
    assert "cpg.mapped" not in screen


@pytest.mark.anyio
async def test_at_80_columns_a_host_trace_shows_the_arguments(tmp_path):
    call = HostToolCall(
        started="2026-01-02 10:44:38+00:00",
        host="claude-code",
        tool="structured_query",
        arguments={"query_type": "endpoints"},
        seconds=0.123,
    )
    TraceWriter(path := tmp_path / "trace.jsonl").append(call)
    async with Viewer(EntryReader(path)).run_test(size=(80, 24)) as pilot:
        screen = await press_keys(pilot)
    assert re.search(r'^10:44:38 +structured_query +ok +123 ms +{"query_type": "endpoints"}', screen, re.M)
