"""The JSON Schemas of the tools' arguments."""

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from lessmore_ir.schema.json_schema import Schema, build_json_schema
from lessmore_mcp.tools.arguments import PageArguments


class _CompactSchemaGenerator(GenerateJsonSchema):
    """Omits titles, defaults and nulls, which cost a model tokens and carry no information."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def build_model_schema(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema(schema_generator=_CompactSchemaGenerator)
    return {key: value for key, value in schema.items() if key != "title"}


def build_query_schema() -> Schema:
    schema = build_json_schema("full")
    return {**schema, "properties": schema["properties"] | build_model_schema(PageArguments)["properties"]}
