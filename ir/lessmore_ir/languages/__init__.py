"""Language descriptions: one `<name>.toml` file in this directory for each supported language.

This module is imported at start-up, so it does not use pydantic.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LANGUAGES_DIRECTORY = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    """The stem of the description file, and the name of the language's directory in `frameworks/`."""
    title: str
    rank: int = 0
    """Position in listings. Of two languages with equal file counts, a project opens in the lower rank."""
    suffixes: Sequence[str] = ()
    companion_suffixes: Sequence[str] = ()
    """Suffixes of files that belong to the program only if the frontend recognises their content."""
    frontend: str = ""
    """The name of the engine's frontend."""
    joern_names: Sequence[str] = ()
    """The values of `cpg.metaData.language` that mean this language."""
    dialect: str = ""
    """The name of the dialect in the engine's Scala."""
    has_resolved_calls: bool = False
    """If true, a call that is linked to the project's code does not run a library's function of that name."""
    has_macros: bool = False
    """If true, a name in the graph may be absent from the text of its file."""
    has_coding_declarations: bool = False
    """If true, a source file can declare its own encoding."""
    unsupported_query_types: Sequence[str] = ()
    unsupported_filters: Sequence[str] = ()
    """Either `filter`, for every kind, or `kind.filter`."""
    unsupported_modifiers: Sequence[str] = ()
    """Either `modifier`, for every kind, or `kind.modifier`."""
    unsupported_statements: Sequence[str] = ()
    unsupported_presets: Sequence[str] = ()
    """Presets of other languages whose bare names are an error, instead of the name of a call."""
    type_groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Core library types that the flow analysis treats specially."""
    models: Sequence[Mapping[str, Any]] = ()


def _read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def _load_languages() -> dict[str, Language]:
    languages = (Language(path.stem, **_read_toml(path)) for path in LANGUAGES_DIRECTORY.glob("[!_]*.toml"))
    return {language.name: language for language in sorted(languages, key=lambda language: language.rank)}


LANGUAGES: Mapping[str, Language] = _load_languages()

DEFAULT_LANGUAGE = next(iter(LANGUAGES))
"""The language of the reference documentation, and of queries that belong to no project."""

_SUFFIXES_BY_LANGUAGE = _read_toml(LANGUAGES_DIRECTORY / "_unsupported.toml") | {
    name: language.suffixes for name, language in LANGUAGES.items()
}
_LANGUAGE_BY_SUFFIX = {
    suffix: name for name, suffixes in _SUFFIXES_BY_LANGUAGE.items() for suffix in suffixes
}
_COMPANION_ENDINGS = tuple(
    f".{suffix}" for language in LANGUAGES.values() for suffix in language.companion_suffixes
)


def detect_language(file_name: str) -> str | None:
    """Returns a key of `LANGUAGES`, the title of an unsupported language, or None for other files."""
    stem, _, suffix = file_name.rpartition(".")
    language = _LANGUAGE_BY_SUFFIX.get(suffix.lower()) if stem else None
    # The frontends select files by their exact suffix, so `.JAVA` is reported as unsupported.
    return f".{suffix}" if language in LANGUAGES and not suffix.islower() else language


def is_companion_file(file_name: str) -> bool:
    return file_name.endswith(_COMPANION_ENDINGS)


def resolve_joern_language(joern_name: str) -> str:
    """Returns the key of `LANGUAGES` for a graph's language, or else `joern_name` in lower case."""
    names = (name for name, language in LANGUAGES.items() if joern_name in language.joern_names)
    return next(names, joern_name.lower())


def get_language(name: str) -> Language:
    """Also describes the language of a prebuilt graph that has no description file, and so no routes."""
    return LANGUAGES.get(name) or Language(name, title=name, unsupported_query_types=("endpoints",))
