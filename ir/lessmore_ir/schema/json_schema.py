"""JSON Schemas of the query. None has a `$ref` or recursion, which many hosts and decoders do not support."""

from collections.abc import Iterable
from typing import Any

from lessmore_ir.languages import DEFAULT_LANGUAGE
from lessmore_ir.schema.profiles import PROFILES, Profile, ProfileName
from lessmore_ir.syntax.fields import (
    COMBINATIONS,
    FLOW_FIELDS,
    OUTPUT_FIELDS,
    REPORTS,
    SELECTOR_FIELDS,
    Field,
    FieldType,
)
from lessmore_ir.syntax.kinds import DATA_FLOW, KINDS, MODIFIERS
lazy from lessmore_ir.presets import load_built_in_presets

Schema = dict[str, Any]

_FIELDS = SELECTOR_FIELDS | FLOW_FIELDS | OUTPUT_FIELDS
_STRING: Schema = {"type": "string"}
_OBJECT: Schema = {"type": "object"}
_INTEGER: Schema = {"type": "integer"}


def build_json_schema(profile: ProfileName) -> Schema:
    """One flat object: hosts are shown it, and a model's query is validated against it."""
    subset = PROFILES[profile]
    properties = {name: _build_property(_FIELDS[name], subset) for name in subset.fields}
    return _build_closed_object(
        {"query_type": {"type": "string", "enum": subset.query_types}, **properties}, ["query_type"]
    )


def build_decoding_schema(profile: ProfileName, language: str = DEFAULT_LANGUAGE) -> Schema:
    """One closed alternative for each query type, so that a decoder cannot write a field that does not apply.

    Every string and list is bounded, as small models otherwise generate until their token limit.
    """
    subset = PROFILES[profile]
    columns = {"output_columns": _build_short_array({"enum": list(subset.columns)})}
    listings = [
        _build_closed_object(
            {
                "query_type": {"const": KINDS[kind].query_type},
                **_build_decoding_filters(kind, subset),
                **columns,
            },
            ["query_type"],
        )
        for kind in subset.listed_kinds
    ]
    flow = {
        "query_type": {"const": DATA_FLOW},
        **{role: _build_decoding_selector(role, subset, language) for role in ("source", "sink", "barrier")},
        "report": {"enum": list(REPORTS)},
        **columns,
    }
    return {"anyOf": [*listings, _build_closed_object(flow, ["query_type", "source", "sink"])]}


def _build_closed_object(properties: Schema, required: list[str]) -> Schema:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _build_union(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def _build_array(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _build_property(field: Field, profile: Profile) -> Schema:
    return {**_build_field_type(field, profile), "description": field.description}


def _build_field_type(field: Field, profile: Profile) -> Schema:
    if field.name == "report":
        return {"type": "string", "enum": list(REPORTS)}
    if field.name in FLOW_FIELDS and not profile.allows_nesting:
        return _build_core_selector(profile)
    if field.name == "output_columns" and not profile.allows_nesting:
        return _build_array({"enum": list(profile.columns)})
    if field.name in COMBINATIONS:
        return _build_union(_OBJECT, _build_array(_OBJECT))
    if field.type is FieldType.SELECTORS and profile.allows_nesting:
        scalars = [{"type": "number"}, {"type": "boolean"}] if field.name == "value" else []
        return _build_union(_STRING, *scalars, _OBJECT, _build_array(_build_union(_STRING, _OBJECT)))
    return {
        FieldType.RANGE: _build_union(_INTEGER, _STRING),
        FieldType.DEPTH: _build_union(_INTEGER, _STRING),
        FieldType.POSITIONS: _build_union(_INTEGER, _STRING, _build_array(_INTEGER)),
        FieldType.WORD: _STRING,
        FieldType.COLUMNS: _build_array(_STRING),
        FieldType.FLAG: {"type": "boolean"},
        FieldType.DEFINITIONS: _build_array(_OBJECT),
    }.get(field.type, _build_union(_STRING, _build_array(_STRING)))


def _build_core_selector(profile: Profile) -> Schema:
    fields = _get_applicable_fields(profile.flow_kinds, profile)
    kind = {"kind": {"enum": list(profile.flow_kinds)}}
    return _build_closed_object(
        kind | {field.name: _build_field_type(field, profile) for field in fields}, ["kind"]
    )


def _get_applicable_fields(kinds: Iterable[str], profile: Profile) -> list[Field]:
    fields = (field for field in SELECTOR_FIELDS.values() if field.name in profile.fields)
    return [field for field in fields if not field.kinds.isdisjoint(kinds)]


def _build_short_array(item: Schema) -> Schema:
    return {**_build_array(item), "minItems": 1, "maxItems": 6}


def _build_decoding_filters(kind: str, profile: Profile) -> Schema:
    name = {"type": "string", "minLength": 1, "maxLength": 80}
    schemas = {
        FieldType.NAMES: _build_union(name, _build_short_array(name)),
        FieldType.SELECTORS: _build_union(name, _build_short_array(name)),
        FieldType.MODIFIERS: _build_short_array(
            {"enum": [*MODIFIERS, *(f"!{modifier}" for modifier in MODIFIERS)]}
        ),
        FieldType.RANGE: _build_union(_INTEGER, {"type": "string", "pattern": "^[<>]=?[0-9]{1,4}$"}),
        FieldType.DEPTH: {"enum": [1, 2, 3, "any"]},
    }
    fields = (field for field in _get_applicable_fields([kind], profile) if field.name not in COMBINATIONS)
    return {field.name: schemas[field.type] for field in fields if field.type in schemas}


def _build_decoding_selector(role: str, profile: Profile, language: str) -> Schema:
    kinds = dict.fromkeys(
        [*PROFILES["core"].flow_kinds, *(("field", "return") if profile.allows_nesting else ())]
    )
    choices = [
        _build_closed_object({"kind": {"const": kind}, **_build_decoding_filters(kind, profile)}, ["kind"])
        for kind in kinds
    ]
    presets = [name for name, preset in load_built_in_presets(language).items() if preset.get_selectors(role)]
    if profile.allows_nesting and presets:
        choices.append(_build_closed_object({"preset": {"enum": presets}}, ["preset"]))
    return _build_union(*choices)
