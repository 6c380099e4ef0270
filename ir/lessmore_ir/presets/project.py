"""Adds the presets of a project's configuration to the built-in ones.

One configuration serves every language of a project, so a selector that one language does not support is an
error only if none of the project's languages supports it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from lessmore_ir.errors import DocumentError, QueryError, UnsupportedFeatureError, suggest_nearest_value
from lessmore_ir.formats.config import ProjectConfig
from lessmore_ir.presets.built_in import load_built_in_presets, load_catalog
from lessmore_ir.presets.merging import extend_preset
from lessmore_ir.syntax.query import Guards, Match, Selector
from lessmore_ir.syntax.selectors import Preset, RawObject, SelectorParser

_DEFAULT_SOURCE_PRESET = "request"
# Selects nothing. It keeps a preset valid as a `barrier` after its only sanitisers are removed.
_NO_CALL = Selector("call", (Match("name", ("<none>",)),), from_preset=True)
_NO_PRESET = Preset("")


def load_project_presets(language: str, config: ProjectConfig) -> Mapping[str, Preset]:
    return _resolve_presets(language, config).presets


def remove_project_sanitisers(presets: Mapping[str, Preset], language: str) -> Mapping[str, Preset]:
    """Returns `presets` without the project's sanitisers and guards: an equal mapping if it has none."""
    built_in = load_built_in_presets(language)
    return {
        name: replace(
            preset,
            sanitisers=preset.sanitisers and (built_in.get(name, _NO_PRESET).sanitisers or (_NO_CALL,)),
            guards=built_in[name].guards if name in built_in else Guards(preset.guards.flaw),
        )
        for name, preset in presets.items()
    }


def check_project_presets(
    config: ProjectConfig, languages: Sequence[str], queries: Iterable[RawObject] = ()
) -> None:
    """Raises `DocumentError` if a preset or selector of `config` would have no effect on a scan.

    `languages` are all of the project's languages, and `queries` are the saved queries that the scan runs.
    """
    resolutions = [_resolve_presets(language, config) for language in languages]
    built_in_names = [
        *load_catalog(),
        *(name for language in languages for name in load_built_in_presets(language)),
    ]
    used_names = {
        *built_in_names,
        *(name for resolution in resolutions for name in resolution.referenced_names),
    }
    query_text = json.dumps(list(queries))
    for name, entry in config.presets.items():
        if not (entry.sinks or entry.query_only or name in used_names or json.dumps(name) in query_text):
            raise DocumentError(
                f"{config.file_name}: presets.{name} is not built in and has no sinks, and no preset or "
                f"saved query uses it.{suggest_nearest_value(name, built_in_names)} "
                "If it is meant for queries alone, set `query_only = true` in it."
            )
    for resolution in resolutions:
        for key, message in resolution.unsupported_selectors.items():
            if all(key in other.unsupported_selectors for other in resolutions):
                raise DocumentError(f"{config.file_name}: {message}")


@dataclass
class _Resolution:
    """The presets of one language and one configuration."""

    language: str
    presets: dict[str, Preset]
    referenced_names: set[str] = field(default_factory=set)
    unsupported_selectors: dict[tuple[str, str], str] = field(default_factory=dict)
    """Error messages by preset name and selector location."""

    def parse_selector(
        self, preset_name: str, raw_selector: RawObject, role: str, location: str
    ) -> tuple[Selector, ...]:
        parser = SelectorParser(
            self.presets, other_preset_names=load_catalog().keys(), used_presets=self.referenced_names
        )
        try:
            return replace(parser, language=self.language).parse_alternatives(raw_selector, role, location)
        except UnsupportedFeatureError as error:
            self.unsupported_selectors[preset_name, location] = f"presets.{preset_name}.{error}"
        # An unsupported filter matches nothing, but the selector's other alternatives can still match.
        with suppress(UnsupportedFeatureError):
            return parser.parse_alternatives(raw_selector, role, location)
        return ()


@lru_cache(maxsize=32)
def _resolve_presets(language: str, config: ProjectConfig) -> _Resolution:
    built_in_presets = load_built_in_presets(language)
    resolution = _Resolution(language, presets := dict(built_in_presets))
    for name, entry in config.presets.items():
        base = presets.get(name, load_catalog().get(name))
        try:
            presets[name] = extend_preset(base, name, entry, partial(resolution.parse_selector, name))
        except QueryError as error:
            raise DocumentError(f"{config.file_name}: presets.{name}.{error}") from error
    # A built-in check without sources runs from `request`, and added sources must not replace those.
    default_sources = presets[_DEFAULT_SOURCE_PRESET].sources if _DEFAULT_SOURCE_PRESET in presets else ()
    for name in config.presets.keys() & {*built_in_presets, *load_catalog()} - {_DEFAULT_SOURCE_PRESET}:
        preset = presets[name]
        has_built_in_sources = name in built_in_presets and built_in_presets[name].sources
        if preset.sources and preset.sinks and not has_built_in_sources:
            presets[name] = replace(preset, sources=default_sources + preset.sources)
    return resolution
