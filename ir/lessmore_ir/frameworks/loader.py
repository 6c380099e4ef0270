"""The schema of a framework file, and its loader."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from lessmore_ir.formats.config import PresetEntry, RawSelectors
from lessmore_ir.formats.documents import StrictModel, parse_document


class Routes(StrictModel):
    """The names by which HTTP handlers are recognised."""

    verb_annotations: Mapping[str, str] = {}
    path_annotations: tuple[str, ...] = ()
    path_attributes: tuple[str, ...] = ()
    client_annotations: tuple[str, ...] = ()
    locator_annotations: tuple[str, ...] = ()
    """Path annotations that make a method without a verb the locator of a sub-resource."""
    servlet_methods: Mapping[str, str] = {}
    servlet_request_types: tuple[str, ...] = ()
    action_methods: tuple[str, ...] = ()
    """The names of the methods that handle every verb in the subtypes of `action_types`."""
    action_types: tuple[str, ...] = ()


class LibraryModel(StrictModel):
    """Flow rules for the methods of library types."""

    types: tuple[str, ...]
    methods: Mapping[str, tuple[str, ...]]


class CheckModel(StrictModel):
    """What the methods of library types check or compute. guards.toml gives the notation."""

    types: tuple[str, ...]
    methods: Mapping[str, str]


class GuardData(StrictModel):
    """What guards need to know about the libraries of one language."""

    harmless_types: tuple[str, ...] = ()
    constants: Mapping[str, str] = {}
    accessors: tuple[str, ...] = ()
    """Regular expressions for the names of methods whose result changes only with their receiver."""
    mutators: tuple[str, ...] = ()
    checks: tuple[CheckModel, ...] = ()


class SafetyCondition(StrictModel):
    """One way in which a value is safe for a kind of flaw."""

    lacks: tuple[str, ...] = ()
    lacks_prefixes: tuple[str, ...] = ()
    starts_with: str | None = None
    has: str | None = None
    after: str | None = None


class _SafeValuesDocument(StrictModel):
    safe_values: Mapping[str, tuple[SafetyCondition, ...]]


class Framework(StrictModel):
    title: str
    routes: Routes | None = None
    definitions: Mapping[str, RawSelectors] = {}
    """Lists of alternative selectors, which any file of the language can extend or refer to as `$name`."""
    presets: Mapping[str, PresetEntry] = {}
    models: tuple[LibraryModel, ...] = ()
    guards: GuardData = GuardData()


@cache
def load_frameworks(language: str) -> Mapping[str, Framework]:
    """Returns the frameworks of `language` by file name, in alphabetical order."""
    paths = sorted(Path(__file__).parent.joinpath(language).glob("*.toml"))
    return {path.name: parse_document(Framework, path.read_text("utf-8"), path.name) for path in paths}


@cache
def load_safe_values() -> Mapping[str, tuple[SafetyCondition, ...]]:
    """Returns, for each kind of flaw, the alternative conditions under which a value is safe."""
    path = Path(__file__).with_name("guards.toml")
    return parse_document(_SafeValuesDocument, path.read_text("utf-8"), path.name).safe_values


def list_web_frameworks(language: str) -> list[str]:
    """Returns the titles of the frameworks that define routes."""
    return [framework.title for framework in load_frameworks(language).values() if framework.routes]


def list_input_frameworks(language: str) -> list[str]:
    """Returns the titles of the frameworks that contribute to the preset `request`."""
    return [
        framework.title
        for framework in load_frameworks(language).values()
        if "request" in framework.presets or "request_parameter" in framework.definitions
    ]
