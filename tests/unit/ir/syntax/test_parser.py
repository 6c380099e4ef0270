import pytest

from lessmore_ir.errors import QueryError
from lessmore_ir.planner.mapper import map_query
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.parser import parse_query

PRESETS = load_built_in_presets("java")


def generate_cpgql(query):
    return map_query(parse_query(query, PRESETS)).cpgql


def build_method_query(**filters):
    return {"query_type": "methods", **filters}


def build_flow_query(**fields):
    return {"query_type": "data_flow", **fields}


@pytest.mark.parametrize(
    ("variant", "canonical"),
    [
        (build_method_query(annotation="@PostMapping"), build_method_query(annotation="PostMapping")),
        (build_method_query(name="execute()"), build_method_query(name=["execute"])),
        (build_method_query(name='["b", "a", "b"]'), build_method_query(name=["a", "b"])),
        (build_method_query(name="Dao#save"), build_method_query(name="Dao.save")),
        (
            build_method_query(name="f(final java.util.Map<K, List<V>> m, int... n)"),
            build_method_query(name="f(Map,int[])"),
        ),
        (build_method_query(type="List<String>"), build_method_query(return_type="List")),
        (build_method_query(modifiers="static PUBLIC"), build_method_query(modifiers=["public", "static"])),
        (build_method_query(arity=">1"), build_method_query(arity=">= 2")),
        (build_method_query(file=".\\src\\"), build_method_query(file="src/*")),
        (build_method_query(name="a", annotation=None, calls=[], file=""), build_method_query(name="a")),
        (build_method_query(**{"not": {"name": "a"}}), build_method_query(name="!a")),
        (build_method_query(**{"and": {"name": "a"}}, arity=1), build_method_query(arity="1", name="a")),
        (
            build_method_query(calls=["b", {"kind": "call", "name": "a"}]),
            build_method_query(calls={"name": ["a", "b"]}),
        ),
        (
            build_method_query(calls="$x", define=[{"id": "x", "kind": "call", "name": "a"}]),
            build_method_query(calls="a"),
        ),
        (
            build_method_query(output_columns="name, line"),
            build_method_query(output_columns=["name", "lineNumber"]),
        ),
        (build_flow_query(sink='{"kind": "call", "name": "run"}'), build_flow_query(sink="run")),
        (
            build_flow_query(source="request", sink="sql"),
            build_flow_query(source={"preset": "request"}, sink={"preset": "sql"}),
        ),
    ],
    ids=str,
)
def test_equivalent_spellings_give_one_cpgql(variant, canonical):
    assert generate_cpgql(variant) == generate_cpgql(canonical)


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ({}, "query_type: is required"),
        ({"query_type": "metods"}, "Did you mean 'methods'"),
        (build_method_query(anotation="A"), "Did you mean 'annotation'"),
        (build_method_query(receiver="A"), "receiver: does not apply to methods, only to kind call"),
        (build_method_query(source="a"), 'belongs to "query_type": "data_flow"'),
        (build_method_query(depth=2), "needs `calls`"),
        (build_method_query(calls="a", depth=0), "depth: takes a number of steps"),
        (build_method_query(arity="many"), "arity: takes a number or a range"),
        (build_method_query(modifiers="pubic"), "Did you mean 'public'"),
        (build_method_query(modifiers=["public", "protected"]), "write 'protected|public'"),
        (build_method_query(name={"kind": "call"}), "name: takes a name"),
        (build_method_query(contains={"name": "a"}), "contains: needs a `kind`"),
        (build_method_query(annotation={"kind": "call"}), "annotation.kind: must be annotation here"),
        (build_method_query(output_columns=["nmae"]), "Did you mean 'name'"),
        (build_method_query(output_columns=["source.name"]), "Only data_flow"),
        (build_method_query(order_by="-count"), "needs `group_by`"),
        (build_method_query(group_by=["class"], output_columns=["name"]), "Add 'name' here"),
        (build_method_query(define=[{"id": "x", "kind": "call"}]), "'x' is never used"),
        (build_method_query(calls="$y", define=[{"id": "x", "kind": "call"}]), "Valid: $x"),
        (
            build_method_query(calls="$x", define=[{"id": "x", "kind": "method", "calls": "$x"}]),
            "refer to itself",
        ),
        (build_method_query(name="a" * 200_000), "at most 100,000 characters"),
        ({"query_type": "calls", "argument": 1}, "use `arity`"),
        ({"query_type": "calls", "argument": "sql", "value": "a"}, "use `value`"),
        (build_method_query(barrier="a"), 'belongs to "query_type": "data_flow"'),
        (build_flow_query(source="a"), "sink: is required"),
        (build_flow_query(sink="a", method="m"), "filters go inside `source` or `sink`"),
        (
            build_flow_query(sink={"kind": "call", "nme": "a"}),
            "sink: unknown field 'nme'. Did you mean 'name'",
        ),
        (build_flow_query(sink={"preset": "sqli"}), "Did you mean 'sql'"),
        (build_flow_query(source="sql", sink="a"), "sql holds no selectors that can be a source"),
    ],
    ids=lambda value: str(value)[:60],
)
def test_an_error_names_the_field_and_the_fix(query, expected_message):
    with pytest.raises(QueryError) as raised:
        parse_query(query, PRESETS)
    assert expected_message in str(raised.value)
