"""Adds one `[presets.NAME]` table, from a framework file or a project's configuration, to a preset."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from lessmore_ir.errors import QueryError, describe_unknown_value
from lessmore_ir.formats.config import PresetEntry, Severity
from lessmore_ir.frameworks.loader import load_safe_values
from lessmore_ir.syntax.query import Guards, Selector
from lessmore_ir.syntax.selectors import ParseSelector, Preset, RawObject, parse_guard

_ROLES = {"sources": "source", "sinks": "sink", "sanitisers": "barrier"}


def extend_preset(
    base: Preset | None, name: str, entry: PresetEntry, parse_selector: ParseSelector
) -> Preset:
    """An entry can raise the severity of `base`, but not lower it."""
    if base is None:
        base = Preset(name, severity=entry.severity or Preset.severity)

    def parse_role(raw_selector: RawObject, role: str, location: str) -> Iterable[Selector]:
        if role != "sink" or "guarded_as" not in raw_selector:
            return parse_selector(raw_selector, role, location)
        fields = dict(raw_selector)
        if (flaw := str(fields.pop("guarded_as"))) not in load_safe_values():
            message = describe_unknown_value("kind of flaw", flaw, load_safe_values())
            raise QueryError(f"{location}.guarded_as", message)
        return (sink.with_guards(Guards(flaw)) for sink in parse_selector(fields, role, location))

    # A project's own preset need not be about injection: for an access check, a number is not harmless.
    guards = base.guards | Guards(name if name in load_safe_values() else "")
    for index, raw_guard in enumerate(entry.guards):
        guards |= parse_guard(raw_guard, f"guards[{index}]", parse_selector)
    sources, sinks, sanitisers = (
        tuple(
            replace(selector, from_preset=True)
            for index, raw_selector in enumerate(getattr(entry, key))
            for selector in parse_role(raw_selector, role, f"{key}[{index}]")
        )
        for key, role in _ROLES.items()
    )
    return replace(
        base,
        title=entry.title or base.title,
        description=entry.description or base.description,
        cwe=entry.cwe or base.cwe,
        severity=max(base.severity, entry.severity or base.severity, key=get_args(Severity.__value__).index),
        sources=base.sources + sources,
        sinks=base.sinks + sinks,
        sanitisers=base.sanitisers + sanitisers,
        guards=guards,
    )
