"""Random structured queries and their canonical CPGQL give the same rows."""

import random

import pytest

from lessmore_ir.errors import QueryError
from lessmore_ir.languages import DEFAULT_LANGUAGE
from lessmore_ir.planner.mapper import map_query
from lessmore_ir.planner.steps import STEPS
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.fields import FILTERS, REPORTS, FieldType
from lessmore_ir.syntax.kinds import COLUMNS, KINDS
from lessmore_ir.syntax.parser import parse_query

pytestmark = pytest.mark.anyio

SPECIAL_STRINGS = [
    'a"b',
    "back\\slash",
    "\\u0022",
    "${1}",
    "$x",
    "two\nlines",
    '"\\$\n',
    '"""',
    "größe",
    "😀",
    "\x00",
    "{0}",
]
ORDINARY_PATTERNS = [
    "*",
    "*",
    "*",
    "*t*",
    "*a*",
    "/.*e.*/",
    "tidy",
    "Shelf",
    "String",
    "title",
    "!tidy",
    "!Shelf",
]


def generate_patterns(rng):
    return rng.sample(ORDINARY_PATTERNS, 2) + rng.sample(SPECIAL_STRINGS, rng.randrange(3))


def generate_filters(rng, kind, max_depth):
    query_fields = {}
    fields = [field for field in FILTERS.values() if kind in field.kinds]
    for field in rng.sample(fields, rng.randrange(3 if max_depth else 2)):
        match field.type:
            case FieldType.NAMES:
                query_fields[field.name] = generate_patterns(rng)
            case FieldType.MODIFIERS:
                query_fields[field.name] = rng.choice(["public", "!static", "!final"])
            case FieldType.RANGE:
                query_fields[field.name] = rng.choice([">0", "!1", "1..50"])
            case _ if max_depth and rng.random() < 0.6:
                query_fields[field.name] = [
                    generate_selector(rng, max_depth - 1) for _ in range(rng.randint(1, 2))
                ]
            case _:
                query_fields[field.name] = generate_patterns(rng)
    if query_fields.keys() & {"calls", "called_by", "extends"}:
        query_fields["depth"] = rng.choice([1, 2, "any"])
    return query_fields


def generate_selector(rng, max_depth):
    kind = rng.choice([*KINDS, *["call", "method", "class", "parameter"] * 4])
    return {"kind": kind, **generate_filters(rng, kind, max_depth)}


def generate_query(rng):
    columns = rng.sample(list(COLUMNS), 3)
    output_fields = rng.choice(
        [
            {"output_columns": columns},
            {"output_columns": columns[:1], "distinct": True, "order_by": [f"-{columns[0]}"]},
            {"group_by": columns[:1], "count": rng.choice([">0", "!1"])},
        ]
    )
    if rng.random() < 0.75:
        query_fields = generate_selector(rng, 2)
        return {"query_type": KINDS[query_fields.pop("kind")].query_type, **query_fields, **output_fields}
    roles = ["source", "sink", *rng.sample(["barrier", "through"], rng.randrange(2))]
    selectors_by_role = {
        role: [generate_selector(rng, 0) for _ in range(rng.randint(1, 2))] for role in roles
    }
    selectors_by_role["guard"] = rng.choice([[], [], ["tidy"], ["sql"]])
    return {"query_type": "data_flow", **selectors_by_role, "report": rng.choice(REPORTS), **output_fields}


def collect_steps(plan):
    if isinstance(plan, list):
        return {item for item in plan[:1] if item in list(STEPS)}.union(*map(collect_steps, plan))
    return collect_steps(list(plan.values())) if isinstance(plan, dict) else set()


def generate_sample():
    """Returns 60 valid queries plus those that add a step, and the steps that they use."""
    rng, queries, used_steps = random.Random(7), [], set()
    for _ in range(3000):
        query_fields = generate_query(rng)
        try:
            steps = collect_steps(
                map_query(parse_query(query_fields, load_built_in_presets(DEFAULT_LANGUAGE))).json
            )
        except QueryError:
            continue
        if len(queries) < 60 or steps - used_steps:
            queries.append(query_fields)
            used_steps |= steps
    return queries, used_steps


async def test_random_queries_give_the_rows_of_their_cpgql(server, library):
    queries, steps = generate_sample()
    # Only the diagnostics of an empty result use that step.
    assert STEPS.keys() - steps == {"spellings"}
    await server.open_project(library)
    non_empty_count = 0
    for query_fields in queries:
        listing = await server.fetch_all_rows("structured_query", {"project": str(library), **query_fields})
        arguments = {"project": str(library), "query": listing["cpgql"]}
        raw_result = await server.call_tool("run_cpgql", arguments, untruncated=True)
        assert raw_result["value"] == listing["rows"], query_fields
        non_empty_count += bool(listing["rows"])
    assert non_empty_count > len(queries) / 2


@pytest.mark.parametrize("text", SPECIAL_STRINGS, ids=ascii)
async def test_special_characters_are_literal_in_a_query_and_in_its_cpgql(server, tmp_path_factory, text):
    project = tmp_path_factory.getbasetemp() / "special_characters"
    project.mkdir(exist_ok=True)
    literals = (
        "".join(f"\\{ord(char):03o}" if ord(char) < 128 else char for char in value)
        for value in SPECIAL_STRINGS
    )
    source = "class A { String[] all = {" + ", ".join(f'"{literal}"' for literal in literals) + "}; }"
    (project / "A.java").write_text(source, "utf-8")
    await server.open_project(project)
    query_fields = {
        "project": str(project),
        "query_type": "literals",
        "value": text,
        "output_columns": ["value"],
    }
    listing = await server.call_tool("structured_query", query_fields)
    raw_result = await server.call_tool("run_cpgql", {"project": str(project), "query": listing["cpgql"]})
    assert listing["rows"] == raw_result["value"] == [{"value": text}]
