"""The rules of Limits.scala, on programs that are sized to be on either side of each limit."""

import json

import pytest

from lessmore_client.cli import main
from lessmore_client.saved_queries import save_query
from lessmore_ir.diagnostics import LimitedFlows
from tests.engine_support import write_files
from tests.support.flow_cases import (
    DEFAULT_FLOW_QUERY,
    get_locations,
    read_marks,
    read_solver_limit,
    select_call,
)

pytestmark = pytest.mark.anyio

IO_CLASS = "class Io { static native String source(); static void sink(Object value) {} }\n"


def build_hub_program():
    field_count = 4 * read_solver_limit("MinHubFields")
    use_count = read_solver_limit("MaxClassWeight") // field_count + 1
    return f"""
class Hub {{
  String {", ".join(f"unused{index}" for index in range(field_count))};
  String name, title;
  void setName(String name) {{ this.name = name; }}
  String getName() {{ return name; }}
  String getTitle() {{ return title; }}
  String describe() {{ return "name: " + getName(); }}
  java.io.Reader input;
  char[] buffer = new char[8];
  void fill() throws Exception {{ input.read(buffer, 0, 8); }}
  char next(int index) {{ return buffer[index]; }}
  void print() {{
    Io.sink(name); // flow
    Io.sink(describe()); // flow
    Io.sink(title); // no flow
  }}
}}
class HubUser {{
  void use(Hub hub) {{ {"use(hub); " * use_count} }}
  void read(int index) throws Exception {{
    Hub hub = new Hub();
    hub.input = new java.io.StringReader(Io.source());
    hub.fill();
    Io.sink(hub.next(index)); // flow
  }}
  void run() {{
    Hub hub = new Hub();
    hub.setName(Io.source());
    hub.print();
    Io.sink(hub.name); // flow
    Io.sink(hub.getName()); // flow
    Io.sink(hub.describe()); // flow
    Io.sink(hub.getTitle()); // no flow
    // A false alarm, which shows that the field is merged across instances.
    Io.sink(new Hub().getName()); // flow
  }}
}}
"""


def format_mark(has_flow):
    return "// flow" if has_flow else "// no flow"


def build_chain_program(class_name, step_cost, extra_read_count):
    """Each static list is one step of `step_cost`. The last one exceeds MaxSharingCost."""
    last_index = read_solver_limit("MaxSharingCost") // step_cost
    members = []
    for index in range(last_index + 1):
        value = f"list{index - 1}.get(0)" if index else "Io.source()"
        members.append(f"""
  static java.util.List<String> list{index} = new java.util.ArrayList<>();
  void write{index}() {{ list{index}.add({value}); }}
  void read{index}() {{ Io.sink(list{index}.get(0)); }} {format_mark(index < last_index)}""")
        members += [
            f"\n  String peek{index}_{read_index}() {{ return list{index}.get(0); }}"
            for read_index in range(extra_read_count)
        ]
    return f"class {class_name} {{{''.join(members)}\n}}\n"


def build_exception_program():
    """An exception from `level{n}` has left n methods when it is caught."""
    max_depth = read_solver_limit("MaxThrowDepth")
    members = []
    for depth in range(1, max_depth + 2):
        statement = f"level{depth - 1}(text)" if depth > 1 else "throw new IllegalStateException(text)"
        members.append(f"""
  void level{depth}(String text) {{ {statement}; }}
  void run{depth}() {{
    try {{ level{depth}(Io.source()); }}
    catch (IllegalStateException e) {{ Io.sink(e.getMessage()); }} {format_mark(depth <= max_depth)}
    try {{ level{depth}("fixed"); }}
    catch (IllegalStateException e) {{ Io.sink(e.getMessage()); }} // no flow
  }}""")
    return f"class Exceptions {{{''.join(members)}\n}}\n"


PROGRAMS = {
    "Hub.java": build_hub_program(),
    "FewReaders.java": build_chain_program("FewReaders", read_solver_limit("MergedStepCost"), 0),
    "ManyReaders.java": build_chain_program(
        "ManyReaders", read_solver_limit("SharedStepCost"), read_solver_limit("MaxCheapReaders")
    ),
    "Exceptions.java": build_exception_program(),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("limits"), {"Io.java": IO_CLASS, **PROGRAMS})


def build_query(file):
    return DEFAULT_FLOW_QUERY | {"source": select_call("source", file=file)}


@pytest.mark.parametrize("file", PROGRAMS)
async def test_marked_lines(fetch_rows, project, file):
    expected = {
        location for location, has_flow in read_marks(project).items() if has_flow and location[0] == file
    }
    assert expected
    assert get_locations(await fetch_rows(project, **build_query(file))) == expected


@pytest.mark.parametrize(
    ("file", "is_limited"),
    [("FewReaders.java", True), ("ManyReaders.java", True), ("Exceptions.java", False)],
)
async def test_only_a_search_that_exceeds_the_sharing_cost_has_the_diagnostic(
    server, project, file, is_limited
):
    await server.open_project(project)
    flow_query = build_query(file)
    negated_query = {"query_type": "calls", "name": "sink", "not": {"flows_from": flow_query["source"]}}
    for query in [flow_query, flow_query, negated_query]:
        result = await server.call_tool("structured_query", query | {"project": str(project)})
        assert (LimitedFlows() in [note.diagnostic for note in result.diagnostics]) == is_limited


def test_a_scan_notes_the_sharing_limit_once_and_is_complete(project, tmp_path, capsys):
    unreached_sink = select_call("sink", file="Exceptions.java")
    for name in ["first", "second"]:
        query = {
            "query_type": "data_flow",
            "source": build_query("ManyReaders.java")["source"],
            "sink": unreached_sink,
        }
        save_query(tmp_path / "checks.json", query, name)
    options = ["--queries", str(tmp_path / "checks.json"), "--only", "first,second", "--format", "json"]
    assert main(["scan", str(project), *options]) == 0
    [note] = json.loads(capsys.readouterr().out)["notes"]
    assert "long chains of shared fields" in note
