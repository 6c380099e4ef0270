import anyio
import pytest

from lessmore_client.errors import ToolError
from tests.engine_support import (
    BACKTRACKING_FILTER,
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


async def test_cancellation_stops_the_query_but_not_the_queued_ones(project):
    results = []

    async def run_queued_query():
        results.append(await server.connection.call_tool("find_methods", {"name": "first"}))

    async with start_monitored_server(project) as server, anyio.create_task_group() as queued_group:
        await server.connection.open_project(project)
        async with anyio.create_task_group() as cancelled_group:
            cancelled_group.start_soon(server.connection.call_tool, "find_methods", BACKTRACKING_FILTER)
            query_jvm = await server.wait_for_busy_query_jvm()
            for _ in range(3):
                queued_group.start_soon(run_queued_query)
            await anyio.sleep(0.2)
            cancelled_group.cancel_scope.cancel()
        await wait_until(lambda: has_exited(query_jvm), timeout_seconds=2)
        await wait_until(lambda: len(results) == 3)
    assert [result["total"] for result in results] == [1, 1, 1]


async def test_an_endless_raw_query_times_out(project):
    async def wait_for_graph():
        await server.connection.call_tool("read_source", {"file": "A.java"})

    async with start_monitored_server(project, options=["--timeout", "4"]) as server:
        await wait_for_graph()
        [query_jvm] = server.find_jvms("lessmore.server")
        with pytest.raises(ToolError, match="was stopped after"):
            await server.connection.call_tool("run_cpgql", {"query": "while (true) {}"})
        await wait_until(lambda: has_exited(query_jvm), timeout_seconds=2)
        await wait_for_graph()
        assert (await server.connection.call_tool("find_methods", {}))["total"] == len(EXPECTED_METHODS)


async def test_a_killed_jvm_gives_one_error_at_most(project):
    async def kill_busy_jvm():
        (await server.wait_for_busy_query_jvm()).kill()

    async with start_monitored_server(project) as server:
        await server.connection.open_project(project)
        async with anyio.create_task_group() as group:
            group.start_soon(kill_busy_jvm)
            with pytest.raises(ToolError, match="killed by signal 9"):
                await server.connection.call_tool("find_methods", BACKTRACKING_FILTER)
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS
        [idle_jvm] = server.find_jvms("lessmore.server")
        idle_jvm.kill()
        await wait_until(lambda: has_exited(idle_jvm) and idle_jvm.num_threads() == 1)
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS


async def test_running_out_of_memory_gives_one_error(project, monkeypatch):
    monkeypatch.setenv("LESSMORE_HEAP_MB", "300")
    async with start_monitored_server(project) as server:
        await server.connection.open_project(project)
        with pytest.raises(ToolError, match=r"out of memory.*LESSMORE_HEAP_MB"):
            await server.connection.call_tool("run_cpgql", {"query": '("x" * 900000000).length'})
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS


@pytest.mark.parametrize("termination", ["end of input", "kill"])
async def test_no_jvm_outlives_the_server_even_if_busy(project, termination):
    async def run_endless_query():
        with pytest.raises(Exception, match="Connection closed"):
            await server.connection.call_tool("find_methods", BACKTRACKING_FILTER)

    async with anyio.create_task_group() as group, start_monitored_server(project) as server:
        await server.connection.open_project(project)
        group.start_soon(run_endless_query)
        await server.wait_for_busy_query_jvm()
        jvms = server.find_jvms()
        if termination == "kill":
            server.process.kill()
            await wait_until(lambda: all(map(has_exited, jvms)), timeout_seconds=2)
    await wait_until(lambda: all(map(has_exited, jvms)), timeout_seconds=2)


async def test_idle_jvms_stop_and_restart_on_demand(project, tmp_path, monkeypatch):
    monkeypatch.setenv("LESSMORE_IDLE_SECONDS", "0.5")
    other_project = write_files(tmp_path / "other_project", {"B.java": build_java_class("B", "second")})
    async with start_monitored_server(project, other_project) as server:
        assert await get_method_names(server.connection, other_project) == ["second"]
        assert await get_method_names(server.connection, project) == EXPECTED_METHODS
        assert server.find_jvms()
        await wait_until(lambda: not server.find_jvms())
        assert await get_method_names(server.connection, other_project) == ["second"]
