"""The project's configuration cannot clear a finding unnoticed, and `--config` replaces it."""

import pytest

from lessmore_client.connection.session import connect
from lessmore_client.errors import ToolError
from lessmore_ir.diagnostics import ClearedByConfiguration, ExcludedFiles
from tests.engine_support import write_files

pytestmark = pytest.mark.anyio

SERVLET = """
import javax.servlet.http.HttpServletRequest;
class App {
  void handle(HttpServletRequest request, java.sql.Statement statement) throws Exception {
    statement.execute(trust(request.getParameter("a")));
    statement.execute(trust(request.getParameter("b")) + trust(request.getParameter("c")));
    statement.execute(request.getParameter("d"));
  }
  String trust(String text) { return text; }
}
"""
CONFIGURATION = """
version = 1
exclude = ["Hidden.java"]
[presets.sql]
sanitisers = [{ kind = "call", name = "trust" }]
"""
SQL_FLOW = {"query_type": "data_flow", "source": "request", "sink": "sql"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {"App.java": SERVLET, "Hidden.java": "class Hidden {}", "lessmore.toml": CONFIGURATION}
    return write_files(tmp_path_factory.mktemp("configured"), files)


def list_cleared_counts(result):
    return [
        note.diagnostic.count
        for note in result.diagnostics
        if isinstance(note.diagnostic, ClearedByConfiguration)
    ]


async def test_open_project_names_the_configuration_and_counts_what_it_excludes(server, project, shop):
    result = await server.open_project(project)
    assert result["configuration"] == str(project / "lessmore.toml")
    assert [note.diagnostic for note in result.diagnostics] == [ExcludedFiles(1)]
    assert (await server.open_project(shop))["configuration"] is None


@pytest.mark.parametrize(
    ("query", "expected_total", "expected_counts"),
    [
        (SQL_FLOW, 1, [2]),
        (SQL_FLOW | {"report": "pairs"}, 1, [2]),
        (SQL_FLOW | {"report": "cleared"}, 2, [2]),
        (SQL_FLOW | {"barrier": "trust"}, 1, []),
        (SQL_FLOW | {"sink": "execute"}, 3, []),
        ({"query_type": "calls", "name": "getParameter", "flows_to": {"preset": "sql"}}, 1, [3]),
    ],
    ids=str,
)
async def test_results_that_configured_sanitisers_clear_are_counted(
    call_tool, project, query, expected_total, expected_counts
):
    result = await call_tool(project, "structured_query", **query)
    assert (result["total"], list_cleared_counts(result)) == (expected_total, expected_counts)


async def test_a_trusted_configuration_replaces_the_projects(project, tmp_path):
    (config_path := tmp_path / "trusted.toml").write_text("version = 1")
    async with connect([project], "--config", str(config_path)) as connection:
        overview = await connection.open_project(project)
        result = await connection.call_tool("structured_query", SQL_FLOW)
    assert (overview["configuration"], overview["overview"]["files"]) == (str(config_path), 2)
    assert (result["total"], list_cleared_counts(result)) == (3, [])


@pytest.mark.parametrize("content", [None, "version = 1\nexclud = []", "version = "])
async def test_a_missing_or_invalid_trusted_configuration_is_an_error(project, tmp_path, content):
    config_path = tmp_path / "trusted.toml"
    if content:
        config_path.write_text(content)
    async with connect([project], "--config", str(config_path)) as connection:
        with pytest.raises(ToolError, match=r"trusted\.toml"):
            await connection.call_tool("structured_query", SQL_FLOW)
