"""Every name that a release has published keeps working. A later release may add names."""

import json

import pytest

from tests.support.commands import call_when_ready, create_stdio_client
from tests.support.public_names import COMPATIBILITY_FIXTURES, collect_public_names

PINNED_GROUPS = [
    pytest.param(group, names, id=f"{path.stem}: {group}")
    for path in sorted((COMPATIBILITY_FIXTURES / "names").glob("*.json"))
    for group, names in json.loads(path.read_text("utf-8")).items()
]
MODIFIERS = [
    *("public", "protected", "private", "package", "static", "final", "abstract", "default"),
    *("synchronized", "native", "volatile", "transient", "sealed", "varargs", "constructor"),
    *("class", "interface", "enum", "record", "annotation", "anonymous", "local", "nested"),
    *("empty", "recursive", "field", "initialiser", "reference", "guessed", "external", "discarded"),
]


@pytest.fixture(scope="module")
def current_names():
    return collect_public_names()


@pytest.fixture(scope="module")
async def client(anyio_backend, shop):
    async with create_stdio_client(shop, "--timeout=600") as client:
        yield client


@pytest.mark.parametrize(("group", "expected_names"), PINNED_GROUPS)
def test_no_published_name_is_missing(current_names, group, expected_names):
    assert expected_names
    assert [name for name in expected_names if name not in current_names.get(group, ())] == []


@pytest.mark.anyio
async def test_every_published_cpgql_step_runs(client):
    chains = (COMPATIBILITY_FIXTURES / "steps.txt").read_text("utf-8").splitlines()
    query = "List(\n" + ",\n".join(f"{chain}.size" for chain in chains) + "\n)"
    result = await call_when_ready(client, "run_cpgql", {"query": query})
    assert not result.is_error, result.content
    assert len(result.structured_content["value"]) == len(chains)


@pytest.mark.anyio
async def test_every_published_modifier_is_accepted(client):
    query = {"query_type": "methods", "modifiers": "|".join(MODIFIERS)}
    result = await call_when_ready(client, "structured_query", query)
    assert not result.is_error, result.content
    assert result.structured_content["total"]
