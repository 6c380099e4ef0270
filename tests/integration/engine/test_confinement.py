import subprocess

import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import (
    build_java_class,
    get_method_names,
    query_methods,
    start_monitored_server,
    write_files,
)

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def confined_project(server, tmp_path_factory):
    """A server for one directory of a tree. It must start after the shared server, which outlives it."""
    parent = tmp_path_factory.mktemp("tree")
    write_files(
        parent,
        {"app-secret/Key.java": build_java_class("Key", "secret"), "app-secret/lessmore.toml": "password"},
    )
    app = write_files(
        parent / "app", {"src/A.java": build_java_class("A", "inside"), "db.properties": "password=1"}
    )
    (app / "Key.java").symlink_to(parent / "app-secret/Key.java")
    (app / "elsewhere").symlink_to(parent / "app-secret")
    (app / "loop").symlink_to(app)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LESSMORE_SOMETHING", "hunter2")
        async with start_monitored_server(app) as confined_server:
            patch.undo()
            yield confined_server, app


@pytest.mark.parametrize(
    "path", ["..", "../app-secret", "{parent}/app-secret", "elsewhere", "{parent}/absent", "~"]
)
async def test_a_project_outside_the_served_directories_is_rejected(confined_project, path):
    server, app = confined_project
    with pytest.raises(ToolError, match="outside the served directories"):
        await server.connection.call_tool("open_project", {"path": path.format(parent=app.parent)})


async def test_links_are_not_followed_and_the_answer_says_so(confined_project):
    server, app = confined_project
    result = await query_methods(server.connection, app)
    assert [row["name"] for row in result["rows"]] == ["inside"]
    notes = (await server.connection.open_project(app))["notes"]
    assert notes == ["Not analysed, as symbolic links are not followed: Key.java, elsewhere."]
    assert "Key.java, elsewhere" in result["notes"][0]


@pytest.mark.parametrize(
    "file", ["Key.java", "../app-secret/Key.java", "elsewhere/Key.java", "db.properties"]
)
async def test_only_analysed_source_can_be_read(confined_project, file):
    server, app = confined_project
    await server.connection.open_project(app)
    with pytest.raises(ToolError, match="not a source file"):
        await server.connection.call_tool("read_source", {"file": file})


async def test_the_config_cannot_be_a_link_to_an_outside_file(confined_project):
    server, app = confined_project
    (app / "lessmore.toml").symlink_to(app.parent / "app-secret/lessmore.toml")
    with pytest.raises(ToolError, match="leads outside the served directories"):
        await get_method_names(server.connection, app)
    (app / "lessmore.toml").unlink()


async def test_no_jvm_inherits_a_secret(confined_project):
    server, app = confined_project
    await server.connection.open_project(app)
    assert server.process.environ()["LESSMORE_SOMETHING"] == "hunter2"
    assert {name for jvm in server.find_jvms() for name in jvm.environ()} == {"LC_ALL"}


async def test_importing_runs_nothing_of_the_project_and_writes_nothing_into_it(server, project):
    script = f"#!/bin/sh\ntouch {project}/ran\n"
    subprocess.run(["git", "init", "-q", project], check=True)
    subprocess.run(["git", "-C", project, "config", "core.fsmonitor", "./gradlew"], check=True)
    scripts = ["gradlew", "mvnw", ".git/hooks/post-index-change"]
    write_files(project, dict.fromkeys(scripts, script) | {"pom.xml": "<project/>", "build.gradle": ""})
    for name in scripts:
        (project / name).chmod(0o755)
    write_files(project, {"B.java": f"@lombok.Data class B {{ void second() {{}} }} // {project}"})
    expected_times = {path: path.stat().st_mtime_ns for path in project.rglob("*")}
    assert "second" in await get_method_names(server, project)
    assert {path: path.stat().st_mtime_ns for path in project.rglob("*")} == expected_times
