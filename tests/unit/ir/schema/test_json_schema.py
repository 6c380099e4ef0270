import json

import jsonschema
import pytest

from lessmore_ir.schema.json_schema import build_decoding_schema, build_json_schema
from lessmore_ir.schema.profiles import PROFILES
from lessmore_ir.schema.reference import load_examples

LISTING_1 = {
    "query_type": "data_flow",
    "source": {"kind": "parameter", "method": "processOrder"},
    "sink": {"kind": "call", "name": "execute"},
    "output_columns": ["code", "lineNumber"],
}


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("build_schema", [build_json_schema, build_decoding_schema])
def test_every_schema_accepts_the_papers_listing_and_has_no_references(build_schema, profile):
    schema = build_schema(profile)
    jsonschema.validate(LISTING_1, schema)
    assert "$ref" not in json.dumps(schema)


@pytest.mark.parametrize("query", load_examples().values(), ids=load_examples())
def test_the_full_schema_accepts_every_example(query):
    assert jsonschema.Draft202012Validator(build_json_schema("full")).is_valid(
        {name: value for name, value in query.items() if name != "limit"}
    )


def test_the_core_profile_is_the_size_of_the_papers():
    fields = build_json_schema("core")["properties"]
    assert len(fields["query_type"]["enum"]) == 5
    assert len(fields["output_columns"]["items"]["enum"]) == 10
    assert len(fields["sink"]["properties"]["kind"]["enum"]) == 3


@pytest.mark.parametrize("profile", PROFILES)
def test_a_decoder_cannot_put_a_source_on_a_listing(profile):
    query = {"query_type": "calls", "source": LISTING_1["source"]}
    assert not jsonschema.Draft202012Validator(build_decoding_schema(profile)).is_valid(query)
