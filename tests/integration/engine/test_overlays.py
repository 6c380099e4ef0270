"""Control flow and data dependence are added to a graph when raw CPGQL first needs them."""

import pytest

from tests.engine_support import (
    build_java_class,
    has_exited,
    query_methods,
    start_monitored_server,
    wait_until,
    write_files,
)

pytestmark = pytest.mark.anyio

REACHABILITY_QUERY = (
    'cpg.call.name("use").argument(1).reachableBy(cpg.method.name("pass").parameter.index(1)).name.l'
)


def build_flow_source(name):
    return f"class B {{ void use(int it) {{}} void pass(int {name}) {{ use({name}); }} }}"


async def test_overlays_are_built_by_the_first_raw_query_and_rebuilt_after_an_edit(isolated_home, project):
    write_files(
        project, {"B.java": build_flow_source("before"), "C.java": build_java_class("C", "one", "two")}
    )
    async with start_monitored_server(project) as server:
        call_tool = server.connection.call_tool
        all_rows = (await query_methods(server.connection, project))["rows"]
        first_page = await call_tool("find_methods", {"limit": 2})
        assert not list(isolated_home.glob("entries/overlaid-*"))

        assert (await call_tool("run_cpgql", {"query": REACHABILITY_QUERY}))["value"] == ["before"]
        assert list(isolated_home.glob("entries/overlaid-*"))
        second_page = await call_tool("find_methods", {"cursor": first_page["next_cursor"]})
        assert first_page["rows"] + second_page["rows"] == all_rows

        write_files(project, {"B.java": build_flow_source("after")})
        assert (await call_tool("run_cpgql", {"query": REACHABILITY_QUERY}))["value"] == ["after"]


async def test_the_overlay_build_survives_the_loss_of_the_query_jvm(isolated_home, project):
    write_files(project, {"B.java": build_flow_source("before")})
    async with start_monitored_server(project, options=["--timeout=3"]) as server:
        await server.connection.open_project(project)
        [importer], [query_jvm] = server.find_jvms("lessmore.frontend"), server.find_jvms("lessmore.server")
        importer.suspend()
        try:
            pending_result = await server.connection.client.call_tool(
                "run_cpgql", {"query": REACHABILITY_QUERY}
            )
            assert pending_result.meta["lessmore/kind"] == "building"
            query_jvm.kill()
            await wait_until(lambda: query_jvm.num_threads() == 1 and has_exited(query_jvm))
            assert (await query_methods(server.connection, project))["rows"]
            assert not has_exited(importer)
        finally:
            importer.kill()
