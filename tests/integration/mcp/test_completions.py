import pytest
from mcp.types import PromptReference

from lessmore_client.connection.session import connect


@pytest.mark.anyio
async def test_a_prompts_argument_is_completed_from_the_graph(shop):
    async with connect([shop]) as connection:
        await connection.open_project(shop)

        async def fetch_completions(prompt, name, value):
            result = await connection.client.complete(
                PromptReference(name=prompt), {"name": name, "value": value}
            )
            return result.completion.values

        assert await fetch_completions("audit", "scope", "shop.ad") == ["shop.admin"]
        assert await fetch_completions("impact", "method", "doG") == ["doGet"]
        assert (
            await fetch_completions("impact", "method", "/(")
            == await fetch_completions("impact", "other", "")
            == []
        )
