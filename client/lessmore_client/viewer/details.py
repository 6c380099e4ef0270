"""Renders one entry, one of its steps, or several trials side by side."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from lessmore_client.rendering.escaping import escape_control_characters
from lessmore_client.rendering.tables import render_rows
from lessmore_client.rendering.text import format_count, render_plain
from lessmore_client.viewer.entries import Entry, format_duration
from lessmore_client.viewer.listing import render_outcome
from lessmore_ir.formats.trace import Event, Notice, Prompt, Reply, ToolCall
from lessmore_ir.formats.trials import Trial

_MAX_ROWS = 200


def render_overview(entry: Entry) -> RenderableType:
    trial = entry.record
    if not isinstance(trial, Trial):
        return render_step(trial)
    summary = Text.assemble(
        render_outcome(trial.outcome), *(f" · {metric}" for metric in _format_metrics(trial))
    )
    parts = [*_render_question(trial), summary]
    if trial.error:
        parts += _render_section("Error", render_plain(trial.error, "red"))
    parts += [Text(), _render_answer_diff(trial)]
    if trial.configuration.architecture != "A1" and (calls := _render_model_calls(entry.parse_steps())):
        parts += _render_section("The model's calls", calls)
    for heading, query in (("Query", trial.query), ("Gold query", trial.task.gold_query)):
        if query:
            parts += _render_section(heading, _render_code(query, "scala"))
    return Group(*parts)


def render_comparison(entries: Sequence[Entry]) -> RenderableType:
    trials = [entry.record for entry in entries if isinstance(entry.record, Trial)]
    traces = [entry.parse_steps() for entry in entries]
    table = Table(box=box.SQUARE, expand=True, show_edge=False, show_lines=True, pad_edge=False)
    for trial in trials:
        heading = Text.assemble(
            render_plain(trial.configuration.architecture), " ", render_outcome(trial.outcome)
        )
        table.add_column(heading, ratio=1, overflow="fold")
    table.add_row(*(Text("\n".join(_format_metrics(trial))) for trial in trials))
    table.add_row(
        *(
            _render_model_calls(trace) or _render_code(trial.query or "", "scala")
            for trial, trace in zip(trials, traces, strict=True)
        )
    )
    if any(trial.error for trial in trials):
        table.add_row(*(render_plain(trial.error, "red") for trial in trials))
    table.add_row(*map(_render_answer_diff, trials))
    table.add_row(
        *(
            Text("\n").join(render_step_title(event) for event in trace if not isinstance(event, Prompt))
            for trace in traces
        )
    )
    return Group(*_render_question(trials[0]), Text(), table)


def render_title(entry: Entry) -> Text:
    return render_plain(
        " ".join(entry.fields[name] for name in ("task", "arch", "step") if name in entry.fields)
    )


def render_step_title(event: Event) -> Text:
    match event:
        case Prompt():
            name, style, details = f"{event.role} message", "", [format_count(len(event.text), "character")]
        case Reply():
            name, style, details = (
                "model reply",
                "red" if event.error else "green",
                [format_duration(event.seconds)],
            )
            if event.input_tokens is not None:
                details.insert(0, f"{event.input_tokens:,}+{event.output_tokens or 0:,} tokens")
        case ToolCall():
            name, style, details = (
                event.tool,
                "red" if event.error else "cyan",
                [format_duration(event.seconds)],
            )
            if event.error:
                details.insert(0, "error")
            elif isinstance(row_count := (event.result or {}).get("total"), int):
                details.insert(0, format_count(row_count, "row"))
        case Notice():
            name, style, details = "notice", "yellow", []
    return Text.assemble(render_plain(name, style), " ", (", ".join(details), "dim"))


def render_step(event: Event) -> RenderableType:
    match event:
        case Prompt() | Notice():
            return render_plain(event.text)
        case Reply():
            parts: list[RenderableType] = [
                render_plain(event.error, "red") if event.error else render_plain(event.text)
            ]
            for request in event.requests:
                parts += _render_section(f"Requests {request.tool}", _render_json(request.arguments))
            if event.cut_off:
                parts.append(Text("Truncated at the output token limit.", "yellow"))
            return Group(*parts)
        case ToolCall():
            return Group(*_render_tool_call(event))


def _render_question(trial: Trial) -> list[RenderableType]:
    key, task = trial.key, trial.task
    labels = (task.id, task.tier, task.corpus, key.model, key.condition, f"seed {key.seed}", key.variant)
    return [render_plain(task.question, "bold"), render_plain(" · ".join(filter(None, labels)), "dim")]


def _format_metrics(trial: Trial) -> list[str]:
    metrics = trial.metrics
    return [
        f"F1 {metrics.f1:.2f}",
        f"{metrics.input_tokens:,}+{metrics.output_tokens:,} tokens",
        format_count(metrics.model_calls, "model call"),
        format_count(metrics.tool_calls, "tool call"),
        format_duration(metrics.latency),
    ]


def _render_model_calls(events: Sequence[Event]) -> Text:
    """What the model wrote: A1's CPGQL, A2's JSON, or A3's tool calls. Not the CPGQL that these map to."""
    rendered_calls = []
    for call in (event for event in events if isinstance(event, ToolCall)):
        if isinstance(cpgql := call.arguments.get("query"), str):
            text = _render_code(cpgql, "scala")
        else:
            text = _render_code(json.dumps(call.arguments, ensure_ascii=False), "json")
        if call.tool not in ("run_cpgql", "structured_query"):
            text = Text.assemble(render_plain(call.tool, "cyan"), " ", text)
        rendered_calls.append(Text.assemble(("✗ " if call.error else "", "red"), text))
    return Text("\n\n", overflow="fold").join(rendered_calls)


def _render_answer_diff(trial: Trial) -> Text:
    expected, actual = (
        {json.dumps(row): row for row in rows} for rows in (trial.expected, trial.actual or [])
    )
    categories = (
        ("missing", "-", "red", [row for key, row in expected.items() if key not in actual]),
        ("extra", "+", "yellow", [row for key, row in actual.items() if key not in expected]),
        ("correct", "✓", "green", [row for key, row in actual.items() if key in expected]),
    )
    counts = Text(", ").join(
        Text(f"{len(rows):,} {name}", style) for name, _, style, rows in categories if rows
    )
    lines = [
        Text.assemble(("No answer: " if trial.actual is None else "Answer: ", "bold"), counts or "empty")
    ]
    for _, marker, style, rows in categories:
        lines += [Text.assemble((f"{marker} ", style), render_plain(row)) for row in rows[:_MAX_ROWS]]
        lines += _render_omitted_count(rows)
    return Text("\n").join(lines)


def _render_tool_call(call: ToolCall) -> Iterator[RenderableType]:
    yield render_plain(call.tool, "bold")
    # A raw tool's query is shown once, as code.
    if arguments := {name: value for name, value in call.arguments.items() if value != call.cpgql}:
        yield _render_json(arguments)
    if call.cpgql:
        yield from _render_section("CPGQL", _render_code(call.cpgql, "scala"))
    if call.error:
        yield from _render_section(f"Error ({call.error_kind})", render_plain(call.error, "red"))
    result = {name: value for name, value in (call.result or {}).items() if name != "cpgql"}
    rows = result.get("rows")
    if rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
        yield from _render_section(
            "Rows", Group(_render_result_rows(rows[:_MAX_ROWS]), *_render_omitted_count(rows))
        )
        result = {name: value for name, value in result.items() if name != "rows" and value}
    if result:
        yield from _render_section("Result", _render_json(result))


def _render_result_rows(rows: Sequence[dict[str, Any]]) -> RenderableType:
    """Uses JSON for nested rows, because a flow's path does not fit in a table cell."""
    is_nested = any(isinstance(value, dict) for row in rows for value in row.values())
    return _render_json(rows) if is_nested else render_rows(rows)


def _render_omitted_count(rows: Sequence[Any]) -> list[Text]:
    return [Text(f"and {len(rows) - _MAX_ROWS:,} more", "dim")] if len(rows) > _MAX_ROWS else []


def _render_section(heading: str, body: RenderableType) -> list[RenderableType]:
    return [Text(), render_plain(heading, "bold"), body]


def _render_json(value: object) -> Text:
    return _render_code(json.dumps(value, indent=2, ensure_ascii=False), "json")


def _render_code(code: str, lexer: str) -> Text:
    highlighted = Syntax("", lexer, theme="ansi_dark").highlight(escape_control_characters(code))
    return Text(overflow="fold").append_text(highlighted[: len(highlighted.plain.rstrip())])
