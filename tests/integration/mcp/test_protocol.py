import json
from itertools import pairwise
from uuid import uuid4

import pytest

from lessmore_ir.schema.reference import render_manual
from tests.support.commands import call_when_ready, create_stdio_client

pytestmark = pytest.mark.anyio

RAW_TOOLS = {"run_cpgql", "run_custom_query"}
OTHER_TOOLS = {
    *("open_project", "structured_query", "read_source"),
    *("find_methods", "find_calls", "trace_data_flow", "find_reachable_by"),
}


async def test_the_tool_list_is_small_and_portable(server):
    tools = (await server.client.list_tools()).tools
    serialized = json.dumps(
        [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], separators=(",", ":")
    )
    assert {tool.name for tool in tools} == RAW_TOOLS | OTHER_TOOLS
    assert len(serialized) <= 14_000
    assert "$ref" not in serialized
    assert all(len(tool.description) <= 2048 for tool in tools)
    assert not any(tool.input_schema.keys() & {"anyOf", "oneOf", "allOf"} for tool in tools)


async def test_an_older_client_gets_the_default_project_and_no_raw_tools(shop):
    async with create_stdio_client("--no-raw", shop, mode="legacy") as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == OTHER_TOOLS
        assert (await client.call_tool("run_cpgql", {"query": "1"})).is_error
        result = await call_when_ready(client, "find_methods", {"name": "escapeSql"})
    assert result.structured_content["total"] == 1
    assert json.loads(result.content[0].text) == result.structured_content


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_list_of_resource_templates_is_empty(tmp_path, mode):
    async with create_stdio_client(tmp_path, mode=mode) as client:
        assert (await client.list_resource_templates()).resource_templates == []


async def test_the_reference_and_the_prompts_are_served(server):
    (resource,) = (await server.client.list_resources()).resources
    (reference,) = (await server.client.read_resource(resource.uri)).contents
    assert reference.text == render_manual()
    assert [prompt.name for prompt in (await server.client.list_prompts()).prompts] == ["audit", "impact"]
    impact = await server.client.get_prompt("impact", {"method": "Dao.{save}"})
    assert "`Dao.{save}`" in impact.messages[0].content.text


async def test_progress_strictly_increases_through_an_import_and_the_overlays(server, tmp_path):
    (tmp_path / "A.java").write_text(f"class A {{}} // Not in the cache: {uuid4()}")
    values_by_call = []

    async def record_progress(progress, total, message):
        values_by_call[-1].append(progress / total)

    while True:
        values_by_call.append([])
        arguments = {"project": str(tmp_path), "query": "1"}
        result = await server.client.call_tool("run_cpgql", arguments, progress_callback=record_progress)
        if not result.is_error or result.meta["lessmore/kind"] != "building":
            break
    assert result.structured_content["value"] == 1
    assert max(map(len, values_by_call)) > 1
    assert all(0 <= earlier < later <= 1 for values in values_by_call for earlier, later in pairwise(values))
