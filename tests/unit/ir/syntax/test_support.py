import pytest

from lessmore_ir.errors import UnsupportedFeatureError
from lessmore_ir.languages import LANGUAGES
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.fields import SELECTOR_FIELDS
from lessmore_ir.syntax.kinds import KINDS, MODIFIERS, QUERY_TYPES
from lessmore_ir.syntax.parser import parse_query


def parse_for_language(language, query_type, **fields):
    return parse_query({"query_type": query_type, **fields}, load_built_in_presets(language), language)


@pytest.mark.parametrize(
    ("language", "query_type", "fields", "expected_message"),
    [
        ("python", "endpoints", {}, "query_type: the query type `endpoints` is not supported for Python"),
        ("jssrc", "endpoints", {}, "not supported for jssrc. It is supported for: Java."),
        ("python", "calls", {"inside": "endpoint"}, "inside: the query type `endpoints`"),
        ("python", "calls", {"not": {"inside": {"kind": "endpoint"}}}, "not.inside: the query type"),
        ("c", "data_flow", {"source": {"kind": "endpoint"}, "sink": "sql"}, "source: the query type"),
        ("c", "methods", {"annotation": "A"}, "annotation: the filter `annotation` of methods"),
        ("python", "catches", {"type": "ValueError"}, "type: the filter `type` of catches"),
        ("python", "methods", {"modifiers": "recursive|private"}, "the modifier `private` of methods"),
        ("c", "fields", {"modifiers": "!static"}, "the modifier `static` of fields"),
        ("python", "calls", {"inside": "for"}, "inside.name: the name `for` of statements"),
        ("python", "data_flow", {"sink": "xxe"}, "the preset `xxe` is not supported for Python"),
        ("python", "data_flow", {"sink": "sql", "group_by": "source.route"}, "the column `route`"),
        ("python", "methods", {"order_by": "-package"}, "the column `package`"),
    ],
)
def test_an_unsupported_feature_is_an_error_that_says_so(language, query_type, fields, expected_message):
    with pytest.raises(UnsupportedFeatureError) as raised:
        parse_for_language(language, query_type, **fields)
    assert expected_message in str(raised.value)
    assert parse_for_language("java", query_type, **fields).output.columns


def test_a_feature_that_one_kind_lacks_is_available_on_other_kinds():
    assert parse_for_language("c", "methods", modifiers="static") == parse_for_language(
        "java", "methods", modifiers="static"
    )


def test_a_function_name_that_is_a_preset_of_another_language_selects_calls():
    assert parse_for_language("java", "data_flow", sink="format") == parse_for_language(
        "java", "data_flow", sink={"kind": "call", "name": "format"}
    )


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_a_description_lists_only_features_that_exist(language):
    def qualify_names(names):
        return {*names, *(f"{kind}.{name}" for kind in KINDS for name in names)}

    assert set(language.unsupported_query_types) <= set(QUERY_TYPES)
    assert set(language.unsupported_filters) <= qualify_names(SELECTOR_FIELDS)
    assert set(language.unsupported_modifiers) <= qualify_names(MODIFIERS)
    assert set(language.unsupported_presets).isdisjoint(load_built_in_presets(language.name))
