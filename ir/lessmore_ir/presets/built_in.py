"""Merges the presets of a language's framework files."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import override

from lessmore_ir.errors import DocumentError, QueryError
from lessmore_ir.frameworks.loader import load_frameworks
from lessmore_ir.languages import get_language
from lessmore_ir.presets.merging import extend_preset
from lessmore_ir.syntax.query import Match, Selector, merge_alternatives
from lessmore_ir.syntax.selectors import Preset, RawObject, SelectorParser


@dataclass
class _FrameworkParser(SelectorParser):
    """Parses each definition once. Nested definitions would otherwise be expanded exponentially often."""

    parsed_definitions: dict[tuple[str, str, str | None], tuple[Selector, ...]] = field(default_factory=dict)

    @override
    def parse_target(
        self, item: object, role: str, location: str, inherited_kind: str | None
    ) -> tuple[Selector, ...]:
        if not (isinstance(item, str) and item.startswith("$")):
            return super().parse_target(item, role, location, inherited_kind)
        if (key := (item, role, inherited_kind)) not in self.parsed_definitions:
            self.parsed_definitions[key] = self._parse_definition(item, role, inherited_kind)
        return self.parsed_definitions[key]

    def _parse_definition(self, name: str, role: str, inherited_kind: str | None) -> tuple[Selector, ...]:
        """Alternatives that each state their kind can differ in it, and in the argument that they select."""
        match self.definitions.get(name[1:]):
            case {"or": [*alternatives], **others} if not others and all(
                isinstance(raw, Mapping) and "kind" in raw for raw in alternatives
            ):
                return self.parse_alternatives(alternatives, role, name, inherited_kind)
        return super().parse_target(name, role, name, inherited_kind)


@cache
def load_catalog() -> Mapping[str, Preset]:
    """Returns the built-in presets of all languages, without selectors."""
    catalog = tomllib.loads(Path(__file__).with_name("catalog.toml").read_text("utf-8"))
    return {name: Preset(**metadata) for name, metadata in catalog.items()}


@cache
def load_built_in_presets(language: str) -> Mapping[str, Preset]:
    parser = _FrameworkParser({}, _merge_definitions(language))

    def parse_selector(raw_selector: RawObject, role: str, location: str) -> tuple[Selector, ...]:
        # The copy shares the cache, and counts this selector alone against the size limit.
        return replace(parser).parse_alternatives(raw_selector, role, location)

    catalog = load_catalog()
    presets: dict[str, Preset] = {}
    for file_name, framework in load_frameworks(language).items():
        for name, entry in framework.presets.items():
            try:
                presets[name] = extend_preset(
                    presets.get(name, catalog.get(name)), name, entry, parse_selector
                )
            except QueryError as error:
                raise DocumentError(f"{file_name}: presets.{name}.{error}") from error
    if get_language(language).has_resolved_calls:
        presets = {name: _exclude_internal_calls(preset) for name, preset in presets.items()}
    return {name: _compact_preset(presets[name]) for name in {**catalog, **presets} if name in presets}


def _merge_definitions(language: str) -> dict[str, RawObject]:
    alternatives: defaultdict[str, list[RawObject]] = defaultdict(list)
    for framework in load_frameworks(language).values():
        for name, raw_selectors in framework.definitions.items():
            alternatives[name] += raw_selectors
    return {name: raw[0] if len(raw) == 1 else {"or": raw} for name, raw in alternatives.items()}


def _exclude_internal_calls(preset: Preset) -> Preset:
    """A method of the project is no sink by its name. The flow continues to the sinks in its body."""
    is_not_internal = Match("modifiers", ("internal",), negated=True)
    sinks = (
        sink.with_filters(is_not_internal) if sink.kind == "call" and sink.filters else sink
        for sink in preset.sinks
    )
    return replace(preset, sinks=tuple(sinks))


def _compact_preset(preset: Preset) -> Preset:
    """Joins selectors that frameworks repeat with their own receivers, so that plans stay short."""
    sources, sinks, sanitisers = (
        merge_alternatives(merge_alternatives(selectors, "receiver"))
        for selectors in (preset.sources, preset.sinks, preset.sanitisers)
    )
    return replace(preset, sources=sources, sinks=sinks, sanitisers=sanitisers)
