import os

import anyio
import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import build_java_class, get_method_names, start_monitored_server, write_files
from tests.support.git import run_git

pytestmark = pytest.mark.anyio


async def list_methods_immediately(server, project):
    """Queries without calling open_project first."""
    rows = (await server.call_tool("find_methods", {"project": str(project)}))["rows"]
    return sorted((row["file"], row["name"]) for row in rows)


async def test_every_kind_of_change_is_reflected_in_the_next_result(server, tmp_path):
    write_files(tmp_path, {"A.java": build_java_class("A", "one")})
    assert await list_methods_immediately(server, tmp_path) == [("A.java", "one")]

    original_status = (tmp_path / "A.java").stat()
    write_files(tmp_path, {"A.java": build_java_class("A", "two")})
    os.utime(tmp_path / "A.java", ns=(original_status.st_atime_ns, original_status.st_mtime_ns))
    assert await list_methods_immediately(server, tmp_path) == [("A.java", "two")]
    source = await server.call_tool("read_source", {"project": str(tmp_path), "method": "two"})
    assert source["sources"][0]["text"] == "  void two() {}"

    write_files(tmp_path, {"new/deep/B.java": build_java_class("B", "three")})
    assert await list_methods_immediately(server, tmp_path) == [
        ("A.java", "two"),
        ("new/deep/B.java", "three"),
    ]

    (tmp_path / "new").rename(tmp_path / "moved")
    assert await list_methods_immediately(server, tmp_path) == [
        ("A.java", "two"),
        ("moved/deep/B.java", "three"),
    ]

    write_files(tmp_path, {".gitignore": "moved/\n"})
    assert await list_methods_immediately(server, tmp_path) == [("A.java", "two")]

    (tmp_path / "A.java").unlink()
    with pytest.raises(ToolError, match="no source files"):
        await server.call_tool("find_methods", {"project": str(tmp_path)})


async def test_switching_branch_changes_the_result_and_invalidates_cursors(server, tmp_path):
    run_git(tmp_path, "init")
    for branch in ("left", "right"):
        run_git(tmp_path, "checkout", "-b", branch)
        write_files(tmp_path, {"A.java": build_java_class("A", branch, "shared")})
        run_git(tmp_path, "add", ".")
        run_git(tmp_path, "commit", "-m", branch)
    assert await get_method_names(server, tmp_path) == ["right", "shared"]
    query = {"project": str(tmp_path), "limit": 1}
    query["cursor"] = (await server.call_tool("find_methods", query))["next_cursor"]

    write_files(tmp_path, {"target/A.class": b"\xca\xfe"})
    assert [row["name"] for row in (await server.call_tool("find_methods", query))["rows"]] == ["shared"]

    run_git(tmp_path, "checkout", "left")
    assert await list_methods_immediately(server, tmp_path) == [("A.java", "left"), ("A.java", "shared")]
    with pytest.raises(ToolError, match="older graph"):
        await server.call_tool("find_methods", query)


async def test_a_jvm_prelaunched_with_a_stale_graph_uses_the_current_one(tmp_path):
    for name in ("before", "after"):
        write_files(tmp_path, {"A.java": build_java_class("A", name)})
        async with start_monitored_server(tmp_path) as server:
            assert await list_methods_immediately(server.connection, tmp_path) == [("A.java", name)]
            [query_jvm] = server.find_jvms("lessmore.server")
            was_prelaunched = query_jvm.cmdline()[-1].endswith("cpg.bin")
    assert was_prelaunched


async def test_concurrent_callers_each_see_their_own_edit(server, tmp_path):
    async def edit_and_query(number):
        await anyio.sleep(number * 0.05)
        write_files(tmp_path, {f"C{number}.java": build_java_class(f"C{number}", f"m{number}")})
        assert (f"C{number}.java", f"m{number}") in await list_methods_immediately(server, tmp_path)

    async with anyio.create_task_group() as callers:
        for number in range(6):
            callers.start_soon(edit_and_query, number)
