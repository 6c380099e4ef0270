"""A framework needs one data file: no Python or Scala changes, and no list in which to register it."""

import shutil
from pathlib import Path

import pytest

import lessmore_ir
from tests.support.commands import call_when_ready, create_stdio_client

pytestmark = pytest.mark.anyio

FRAMEWORK = """
title = "Acme"

[routes]
verb_annotations = { Fetch = "GET" }
path_annotations = ["Fetch"]
path_attributes = ["url"]

[presets]
request.sources = [{ kind = "call", name = "readField", receiver = "Form" }]
sql.sinks = [{ kind = "call", name = "runStatement", argument = 1 }]
sql.sanitisers = [{ kind = "call", name = "quoteText" }]

[[models]]
types = ["com.acme.Buffers"]
methods = { fill = ["1 ~> 2[]"] }
"""

SOURCE = """\
import com.acme.*;
import com.acme.Buffers;

class Orders {
    Form form;

    @Fetch(url = "/orders")
    void list(Database database) {
        StringBuilder statement = new StringBuilder();
        Buffers.fill(form.readField("id"), statement);
        database.runStatement(statement.toString());
        database.runStatement(database.quoteText(statement.toString()));
    }
}
"""


async def fetch_rows(client, **query):
    return (await call_when_ready(client, "structured_query", query)).structured_content["rows"]


async def test_one_file_adds_routes_sources_sinks_sanitisers_and_models(tmp_path, monkeypatch):
    package = shutil.copytree(Path(lessmore_ir.__file__).parent, tmp_path / "packages" / "lessmore_ir")
    (package / "frameworks" / "java" / "acme.toml").write_text(FRAMEWORK)
    (project := tmp_path / "project").mkdir()
    (project / "Orders.java").write_text(SOURCE)

    monkeypatch.setenv("PYTHONPATH", str(package.parent))

    async with create_stdio_client(project) as client:
        endpoints = await fetch_rows(client, query_type="endpoints")
        flows = await fetch_rows(client, query_type="data_flow", source="request", sink="sql")

    assert [(row["verb"], row["route"]) for row in endpoints] == [("GET", "/orders")]
    assert [(row["source"]["lineNumber"], row["lineNumber"]) for row in flows] == [(10, 11)]
