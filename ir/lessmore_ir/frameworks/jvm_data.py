"""Merges the language and framework descriptions into the JSON files that the JVM reads."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

lazy from pydantic.alias_generators import to_camel

from lessmore_ir.languages import LANGUAGES, LANGUAGES_DIRECTORY, Language
lazy from lessmore_ir.formats.documents import StrictModel
lazy from lessmore_ir.frameworks.loader import GuardData, Routes, load_frameworks, load_safe_values


def compute_jvm_data_digest() -> str:
    """Returns a cache key for `build_jvm_data`, without parsing the framework files."""
    digest = hashlib.sha256()
    for directory in (LANGUAGES_DIRECTORY, Path(__file__).parent):
        for path in sorted([*directory.glob("*.py"), *directory.rglob("*.toml")]):
            digest.update(f"\0{path.parent.name}/{path.name}\0".encode() + path.read_bytes())
    return digest.hexdigest()


def build_jvm_data() -> dict[str, str]:
    """Returns the content of each file of the `lessmore.data` directory, by relative path."""
    documents = {
        "languages.json": {
            name: {"joern_names": language.joern_names, "dialect": language.dialect}
            for name, language in LANGUAGES.items()
        },
        "routes.json": _merge_routes(),
        **{f"models/{name}.json": _merge_models(language) for name, language in LANGUAGES.items()},
        **{f"guards/{name}.json": _merge_guards(name) for name in LANGUAGES},
    }
    return {path: json.dumps(document) for path, document in documents.items()}


def _merge_tables(defaults: StrictModel, tables: Iterable[StrictModel]) -> dict[str, Any]:
    merged = defaults.model_dump()
    for table in tables:
        for key, value in table.model_dump().items():
            if isinstance(value, dict):
                merged[key] |= value
            else:
                merged[key] += tuple(item for item in value if item not in merged[key])
    return merged


def _merge_routes() -> dict[str, Any]:
    frameworks = (*load_frameworks(language).values() for language in LANGUAGES)
    return _merge_tables(Routes(), (framework.routes for framework in frameworks if framework.routes))


def _merge_guards(language: str) -> dict[str, Any]:
    safe_values = {
        flaw: [condition.model_dump() for condition in conditions]
        for flaw, conditions in load_safe_values().items()
    }
    tables = (framework.guards for framework in load_frameworks(language).values())
    return _merge_tables(GuardData(), tables) | {"safe_values": safe_values}


def _merge_models(language: Language) -> dict[str, Any]:
    frameworks = load_frameworks(language.name).values()
    framework_models = [model.model_dump() for framework in frameworks for model in framework.models]
    type_groups = {to_camel(name): types for name, types in language.type_groups.items()}
    return type_groups | {"models": [*language.models, *framework_models]}
