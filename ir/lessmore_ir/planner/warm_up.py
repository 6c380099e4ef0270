"""Plans that build a new JVM's indexes and trigger JIT compilation while it is idle."""

from typing import Any

from lessmore_ir.planner.mapper import map_query
from lessmore_ir.syntax.parser import parse_query

_QUERIES: tuple[dict[str, Any], ...] = (
    {"query_type": "methods", "name": "get*", "modifiers": "public"},
    {"query_type": "calls", "name": ["toString", "String.valueOf"], "class": "*"},
    {"query_type": "methods", "calls": "equals", "depth": 2, "annotation": "!Test"},
    {"query_type": "classes", "extends": "Object"},
    {"query_type": "calls", "receiver": "String", "group_by": ["name"]},
    {"query_type": "assignments", "name": "result"},
    {"query_type": "calls", "method": "toString"},
    {"query_type": "fields", "type": "String"},
    # A user's query may have to wait for this one, so `line` keeps its sources few.
    {
        "query_type": "data_flow",
        "source": {"kind": "parameter", "type": "String", "line": "<=10"},
        "sink": {"kind": "call", "name": ["equals", "println"]},
    },
)

# Cheap, and repeated so that the JIT compiles the code that every query runs.
_LOOKUP_QUERY = {
    "query_type": "methods",
    "name": "toString",
    "output_columns": ["code", "file", "lineNumber"],
}
_LOOKUP_REPETITIONS = 30


def build_warm_up_plans() -> list[dict[str, Any]]:
    return [
        map_query(parse_query(query, presets={})).json
        for query in (*_QUERIES, *[_LOOKUP_QUERY] * _LOOKUP_REPETITIONS)
    ]
