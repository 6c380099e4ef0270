import json

import pytest

from lessmore_ir.planner.mapper import map_query
from lessmore_ir.planner.plan import GRAPH
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.parser import parse_query
from tests.support.paths import FIXTURES_DIRECTORY

# Blank lines separate the pairs. The first line of each is a query, and the rest is its CPGQL.
PAIRS = [
    pair.split("\n", 1)
    for pair in (FIXTURES_DIRECTORY / "canonical_cpgql.txt").read_text("utf-8").strip().split("\n\n")
]


@pytest.mark.parametrize(("query", "cpgql"), PAIRS, ids=[query for query, _ in PAIRS])
def test_a_query_maps_to_its_canonical_cpgql(query, cpgql):
    assert map_query(parse_query(json.loads(query), load_built_in_presets("java"))).cpgql == cpgql


def test_a_step_cannot_follow_one_of_the_wrong_type():
    with pytest.raises(TypeError):
        GRAPH.add_step("elements", "call").add_step("counted")


def test_a_step_cannot_take_arguments_of_the_wrong_type():
    with pytest.raises(TypeError):
        GRAPH.add_step("elements", "call").add_step("callers", "2")
