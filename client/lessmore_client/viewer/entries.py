"""The entries that the viewer lists: trials, or single trace events."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.json_lines import JsonLinesReader, Record
from lessmore_ir.formats.trace import Event, HostToolCall, Notice, ToolCall, parse_event
from lessmore_ir.formats.trials import Trial, parse_trial

POLL_SECONDS = 0.5

_SETUP_FIELDS = ("suite", "task", "model", "condition", "seed", "temperature", "variant")


@dataclass(frozen=True, eq=False)
class Entry:
    record: Trial | Event
    """A trial here has an empty trace."""
    fields: dict[str, str]
    """The values that a filter can refer to."""
    json_text: str
    """Few traces are ever opened, and as text they take much less memory."""

    @property
    def outcome(self) -> str:
        return self.fields["outcome"]

    def parse_steps(self) -> list[Event]:
        try:
            return (
                Trial.model_validate(json.loads(self.json_text)).parse_events()
                if isinstance(self.record, Trial)
                else []
            )
        except (DocumentError, ValidationError) as error:
            return [Notice(text=f"This trace cannot be read. {error}")]


class EntryReader:
    def __init__(self, path: Path) -> None:
        self._reader = JsonLinesReader(path)

    def read_entries(self) -> list[Entry]:
        """Returns the entries that were appended since the previous call."""
        return list(map(_parse_entry, self._reader.read_records()))


def find_comparable_trials(selected: Entry, entries: list[Entry]) -> list[Entry]:
    """Returns one trial for each architecture, with the task and the configuration of `selected`."""
    if not isinstance(selected.record, Trial):
        return []
    matches = [
        entry
        for entry in entries
        if all(entry.fields.get(name) == selected.fields[name] for name in _SETUP_FIELDS)
    ]
    matches.sort(key=lambda entry: (entry is selected, entry.outcome != "infrastructure"))
    entry_by_architecture = {entry.fields["arch"]: entry for entry in matches}
    return [entry_by_architecture[name] for name in sorted(entry_by_architecture)]


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _parse_entry(record: Record) -> Entry:
    if "kind" in record.fields:
        event = parse_event(record)
        return Entry(event, _build_event_fields(event), record.text)
    trial = parse_trial(record._replace(fields=record.fields | {"trace": []}))
    return Entry(trial, _build_trial_fields(trial), record.text)


def _build_trial_fields(trial: Trial) -> dict[str, str]:
    key, task = trial.key, trial.task
    return {
        "task": task.id,
        "arch": key.architecture,
        "outcome": trial.outcome,
        "model": key.model,
        "condition": key.condition,
        "seed": str(key.seed),
        "temperature": f"{key.temperature:g}",
        "variant": key.variant,
        "suite": task.suite,
        "tier": task.tier,
        "corpus": task.corpus,
        "question": task.question,
        "query": trial.query or "",
        "error": trial.error or "",
        "tokens": str(trial.metrics.total_tokens),
        "time": format_duration(trial.metrics.latency),
    }


def _build_event_fields(event: Event) -> dict[str, str]:
    fields = {"started": event.started, "host": event.host} if isinstance(event, HostToolCall) else {}
    fields |= {"outcome": "ok", "rows": "", "time": format_duration(event.seconds), "query": "", "error": ""}
    if not isinstance(event, ToolCall):
        return fields | {"step": event.kind, "said": event.text}
    return fields | {
        "step": event.tool,
        "outcome": event.error_kind or "ok",
        "rows": str((event.result or {}).get("total", "")),
        "said": json.dumps(event.arguments, ensure_ascii=False),
        "query": event.cpgql or "",
        "error": event.error or "",
    }
