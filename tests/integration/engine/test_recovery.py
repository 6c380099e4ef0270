"""The next call recovers from any corruption of the cache."""

import os
import shutil

import anyio
import psutil
import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import (
    LONG_NAME,
    build_java_class,
    get_method_names,
    has_exited,
    start_monitored_server,
    wait_until,
    write_files,
)

pytestmark = pytest.mark.anyio

EXPECTED_METHODS = [LONG_NAME, "first"]


def list_graph_entries(isolated_home):
    return list(isolated_home.glob("entries/graph-*"))


async def kill_server_during(main_class, project):
    async with start_monitored_server(project) as server:
        jvms = await wait_until(lambda: server.find_jvms(main_class))
        server.process.kill()
        await wait_until(lambda: all(map(has_exited, jvms)), timeout_seconds=10)


async def test_kills_during_setup_and_import_leave_no_jvm_or_temporary_file(isolated_home, project):
    [query_entry] = isolated_home.glob("entries/query-*")
    moved_entry = query_entry.rename(isolated_home / "moved_entry")
    await kill_server_during("dotty.tools", project)
    assert not query_entry.exists() and list(isolated_home.glob("running/**/*.scala"))
    moved_entry.rename(query_entry)
    await kill_server_during("lessmore.frontend", project)
    async with start_monitored_server(project) as server:
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS
        assert len(list(isolated_home.glob("running/*"))) == 1


async def test_two_servers_share_one_import(isolated_home, project):
    async def check_methods(server):
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS

    async with (
        start_monitored_server(project, isolated_home) as first_server,
        start_monitored_server(project, isolated_home) as second_server,
    ):
        async with anyio.create_task_group() as group:
            group.start_soon(check_methods, first_server)
            group.start_soon(check_methods, second_server)
        assert (
            len(first_server.find_jvms("lessmore.frontend") + second_server.find_jvms("lessmore.frontend"))
            == len(list_graph_entries(isolated_home))
            == 1
        )


async def test_a_corrupt_graph_is_imported_again(isolated_home, project):
    async def kill_query_jvm():
        [query_jvm] = server.find_jvms("lessmore.server")
        query_jvm.kill()
        await wait_until(lambda: has_exited(query_jvm) and query_jvm.num_threads() == 1)

    async with start_monitored_server(project) as server:
        await server.connection.open_project(project)
        [entry] = list_graph_entries(isolated_home)
        for corrupt_entry in (lambda: os.truncate(entry / "cpg.bin", 100), lambda: shutil.rmtree(entry)):
            corrupt_entry()
            await kill_query_jvm()
            assert await get_method_names(server.connection, project) == EXPECTED_METHODS


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="requires RLIMIT_FSIZE for another process")
async def test_a_full_disk_is_reported_and_nothing_is_published(isolated_home, project):
    async with start_monitored_server(project, isolated_home) as server:
        original_limits = server.process.rlimit(psutil.RLIMIT_FSIZE)
        write_files(project, {"B.java": build_java_class("B") + "//" + "x" * 10_000})
        server.process.rlimit(psutil.RLIMIT_FSIZE, (5000, original_limits[1]))
        with pytest.raises(ToolError, match=r"File too large.*LESSMORE_HOME"):
            await server.connection.open_project(project)
        assert not list_graph_entries(isolated_home)
        server.process.rlimit(psutil.RLIMIT_FSIZE, original_limits)
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS
