"""The JSON Schemas that validate and constrain what a model writes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.errors import ModelOutputError
from lessmore_client.models.completions import JsonObject
from lessmore_ir.schema import json_schema

# Each of these filters takes names of the kind that it is named after.
_LINKED_FILTERS = ("class", "method", "annotation")


@cache
def get_core_schema() -> JsonObject:
    return json_schema.build_json_schema("core")


def validate_instance(instance: JsonObject, schema: JsonObject) -> None:
    if error := best_match(Draft202012Validator(schema).iter_errors(instance)):
        raise ModelOutputError(f"{error.json_path}: {error.message}")


def build_decoding_schema(conversation: Conversation) -> JsonObject:
    """Offers only the question's own names for `class`, `method` and `annotation`, if all of them exist.

    For a pattern, or a name that the project does not define, the model needs free text.
    """
    schema = json_schema.build_decoding_schema(conversation.condition.profile, conversation.project.language)
    names = conversation.linked_names
    if not names or not names.is_complete:
        return schema
    return dict(_restrict_names(schema, {kind: names.select_names(kind) for kind in _LINKED_FILTERS}))


def _restrict_names(schema: Any, names_by_filter: Mapping[str, Sequence[str]]) -> Any:
    if "anyOf" in schema:
        return schema | {"anyOf": [_restrict_names(choice, names_by_filter) for choice in schema["anyOf"]]}
    if "properties" not in schema:
        return schema
    properties = {}
    for name, subschema in schema["properties"].items():
        if name not in names_by_filter:
            properties[name] = _restrict_names(subschema, names_by_filter)
        elif names := names_by_filter[name]:
            item = {"enum": [*names, *(f"!{name}" for name in names)]}
            item_list = {"type": "array", "items": item, "minItems": 1, "maxItems": len(names)}
            properties[name] = {"anyOf": [item, item_list]}
    return schema | {"properties": properties}
