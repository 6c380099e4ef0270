"""Renders the documentation of the query language from the tables that the parser uses."""

import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from lessmore_ir.languages import DEFAULT_LANGUAGE, LANGUAGES
from lessmore_ir.schema.profiles import PROFILES, ProfileName
from lessmore_ir.syntax.fields import FLOW_FIELDS, OUTPUT_FIELDS, SELECTOR_FIELDS, Field
from lessmore_ir.syntax.kinds import COLUMNS, DATA_FLOW, KINDS
lazy from lessmore_ir.presets.built_in import load_built_in_presets, load_catalog


def render_guide(profile: ProfileName, language: str = DEFAULT_LANGUAGE) -> str:
    """A few lines for a model's prompt."""
    subset = PROFILES[profile]

    def format_fields(fields: Iterable[Field]) -> list[str]:
        return [f"- {field.name}: {field.description}" for field in fields if field.name in subset.fields]

    presets = (
        f' Or {{"preset": P}}, with P one of {", ".join(load_built_in_presets(language))}.'
        if subset.allows_nesting
        else ""
    )
    return "\n".join(
        [
            f"query_type is one of: {', '.join(subset.query_types)}.",
            "Filters stand beside it. A name is exact; * is a wildcard; a list means any of; ! negates.",
            *format_fields(SELECTOR_FIELDS.values()),
            f"{DATA_FLOW} takes the fields below. Each end is an object with filters and a kind: "
            f"{', '.join(subset.flow_kinds)}.{presets}",
            *format_fields(FLOW_FIELDS.values()),
            *format_fields(OUTPUT_FIELDS.values()),
            f"Columns: {', '.join(subset.columns)}.",
        ]
    )


def load_examples() -> dict[str, dict[str, Any]]:
    """Queries about the example project, by title."""
    return dict(json.loads(files(__package__).joinpath("examples.json").read_bytes()))


def render_manual() -> str:
    """The whole reference, in Markdown."""
    core = PROFILES["core"]
    return Template(files(__package__).joinpath("manual.md").read_text("utf-8")).substitute(
        examples="\n\n".join(
            f"{title}:\n\n```json\n{json.dumps(query)}\n```" for title, query in load_examples().items()
        ),
        kinds=render_markdown_table(
            ["`query_type`", "`kind`", "Selects"],
            ([f"`{kind.query_type}`", f"`{kind.name}`", kind.description] for kind in KINDS.values()),
        ),
        filters=render_markdown_table(
            ["Filter", "Meaning", "Kinds"],
            (
                [f"`{field.name}`", field.description, _describe_kinds(field)]
                for field in SELECTOR_FIELDS.values()
            ),
        ),
        flow=_render_descriptions("Field", {name: field.description for name, field in FLOW_FIELDS.items()}),
        presets=_render_presets(),
        unsupported=_render_unsupported_features(),
        output=_render_descriptions(
            "Field", {name: field.description for name, field in OUTPUT_FIELDS.items()}
        ),
        columns=_render_descriptions("Column", COLUMNS),
        core=f"Query types: {', '.join(core.query_types)}. Ends of a flow: {', '.join(core.flow_kinds)}. "
        f"Fields: {', '.join(core.fields)}. Columns: {', '.join(core.columns)}.",
    )


def _render_presets() -> str:
    titles_by_name: dict[str, list[str]] = {}
    for language in LANGUAGES.values():
        for name in load_built_in_presets(language.name):
            titles_by_name.setdefault(name, []).append(language.title)
    catalog = load_catalog()
    return render_markdown_table(
        ["Preset", "Meaning", "Languages"],
        (
            [f"`{name}`", catalog[name].title if name in catalog else name, "; ".join(titles)]
            for name, titles in titles_by_name.items()
        ),
    )


def _render_unsupported_features() -> str:
    rows = []
    for language in LANGUAGES.values():
        features = (
            language.unsupported_query_types,
            language.unsupported_filters,
            language.unsupported_modifiers,
            language.unsupported_statements,
        )
        if any(features):
            rows.append([language.title, *(", ".join(f"`{name}`" for name in names) for names in features)])
    return render_markdown_table(
        ["Unsupported in", "Query types", "Filters", "Modifiers", "Statements"], rows
    )


def _describe_kinds(field: Field) -> str:
    excluded_kinds = [kind for kind in KINDS if kind not in field.kinds]
    if len(excluded_kinds) > len(field.kinds):
        return ", ".join(kind for kind in KINDS if kind in field.kinds)
    return f"all but {', '.join(excluded_kinds)}" if excluded_kinds else "all"


def _render_descriptions(heading: str, descriptions: Mapping[str, str]) -> str:
    return render_markdown_table(
        [heading, "Meaning"], ([f"`{name}`", text] for name, text in descriptions.items())
    )


def render_markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
