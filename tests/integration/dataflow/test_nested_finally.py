"""A `finally` block runs after normal and after abrupt exits. Nesting must not multiply the work."""

import pytest

from tests.support.flow_cases import DEFAULT_FLOW_QUERY, get_locations, read_marks

pytestmark = pytest.mark.anyio

INNERMOST_BLOCK = """
String local = "constant";
String assigned = "constant";
try {
    if (flag) { local = source(); return; }
} finally {
    sink(local); // flow
    assigned = source();
    box.value = source();
}
sink(local); // no flow
sink(assigned); // flow
sink(box.value); // flow
sink(box.other); // no flow
sink(input); // flow
"""


@pytest.mark.parametrize("depth", [0, 25, 200])
async def test_flows_in_nested_finally_blocks_are_exact(fetch_rows, tmp_path, depth):
    (tmp_path / "Nested.java").write_text(
        "class Nested { static class Box { String value; String other; }\n"
        "void run(boolean flag) { Box box = new Box(); String input = source();\n"
        + "try { work(); } finally {\n" * depth
        + INNERMOST_BLOCK
        + "}" * depth
        + "} }"
    )
    expected = {location for location, has_flow in read_marks(tmp_path).items() if has_flow}
    assert len(expected) == 4
    assert get_locations(await fetch_rows(tmp_path, **DEFAULT_FLOW_QUERY)) == expected


async def test_the_control_flow_of_nested_finally_blocks_is_a_chain(server, tmp_path):
    statements = "try { work(); } finally {" * 25 + "work();" + "}" * 25
    (tmp_path / "Nested.java").write_text(f"class Nested {{ static void run() {{ {statements} }} }}")
    await server.open_project(tmp_path)
    query = 'cpg.call.nameExact("work").map(_._cfgOut.size).l'
    result = await server.call_tool("run_cpgql", {"project": str(tmp_path), "query": query})
    assert result["value"] == [1] * 26


async def test_a_flow_reaches_nested_finally_blocks_in_python(fetch_rows, tmp_path):
    blocks = [f"{' ' * depth}try: work()\n{' ' * depth}finally:\n" for depth in range(1, 26)]
    source_text = "def run():\n value = source()\n" + "".join(blocks) + " " * 26 + "sink(value)\n"
    (tmp_path / "nested.py").write_text(source_text)
    assert get_locations(await fetch_rows(tmp_path, **DEFAULT_FLOW_QUERY)) == {("nested.py", 53)}
