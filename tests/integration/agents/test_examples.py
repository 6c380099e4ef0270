import pytest

from lessmore_benchmark.scoring import extract_row_set
from lessmore_client.agents.project import Project
from lessmore_client.agents.prompts import PromptBuilder
from lessmore_client.agents.question import Condition

EXAMPLES = PromptBuilder(Condition.ASSISTED).example_index.examples


@pytest.fixture(scope="module")
async def project(server, shop):
    return await Project.create(server, await server.open_project(shop))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.question)
@pytest.mark.anyio
async def test_an_example_has_one_answer_in_every_form(project, example):
    listing = await project.call_tool("structured_query", example.build_query(with_columns=True))
    result = await project.call_tool("run_cpgql", {"query": example.cpgql})
    assert listing["rows"]
    assert extract_row_set(result["value"], example.keys) == extract_row_set(listing["rows"], example.keys)
    if example.finder:
        assert (await project.call_tool(**example.build_action()))["total"] == listing["total"]
