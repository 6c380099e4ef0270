import json
from typing import get_args

import pytest

from lessmore_benchmark.cli import main
from lessmore_benchmark.speed.clients import query_stock
from lessmore_benchmark.speed.measurements import Measurement
from lessmore_benchmark.speed.report import Subject, render_speed_markdown
from lessmore_benchmark.speed.rounds import STOCK_CLIENT, Client, RoundRunner, build_measurement
from lessmore_benchmark.speed.workload import Group, Query, load_questions
from lessmore_benchmark.stock.graphs import copy_lessmore_graph
from lessmore_benchmark.stock.server import start_stock_server
from lessmore_client.errors import ToolError
from lessmore_ir.syntax.kinds import KINDS
from lessmore_mcp.tools.registry import TOOLS

ALL_QUESTIONS = [question for group in get_args(Group.__value__) for question in load_questions(group)]


def run_speed(tmp_path, *arguments):
    assert main(["speed", *map(str, arguments), "--json", str(tmp_path / "speed.json")]) == 0
    (subject,) = json.loads((tmp_path / "speed.json").read_text())["subjects"]
    return {(item["section"], item["name"]): item for item in subject["measurements"]}


def build_queries(*names):
    return [Query(ALL_QUESTIONS[0], {"name": name}, name) for name in names]


def build_client(answers):
    async def run_query(query):
        if isinstance(answer := answers[query.traversal], Exception):
            raise answer
        return answer

    return Client(run_query)


def test_every_query_type_and_tool_has_a_question():
    query_types = {json.loads(question.arguments).get("query_type") for question in ALL_QUESTIONS}
    assert query_types >= {"data_flow", *(kind.query_type for kind in KINDS.values())}
    timed_elsewhere = {"open_project", "run_cpgql", "run_custom_query"}
    assert {question.tool for question in ALL_QUESTIONS} | timed_elsewhere == {tool.name for tool in TOOLS}


def test_lessmore_and_stock_joern_agree_on_the_example(shop, tmp_path):
    sections = ["--only", "structural", "raw", "flow", "--interfaces", "http", "--rounds", "1"]
    measurements = run_speed(tmp_path, shop, *sections, "--timeout", "120")
    disagreeing_questions = [
        item.name
        for item in load_questions("structural")
        if measurements["structural, http", item.name]["disagreements"]
    ]
    assert disagreeing_questions == [
        "methods: callers to depth 3"
    ]  # Stock's search for callers ends at a lambda.
    assert len(measurements["structural, http", "all"]["ours"]) == len(load_questions("structural"))
    for tool in ["run_cpgql", "run_custom_query"]:
        assert measurements["raw, http", f"{tool}, new text"]["disagreements"] == []
    assert len(measurements["flow, http", "all"]["baseline"]) == len(load_questions("flow"))


def test_the_edit_is_made_to_a_copy_and_seen_in_the_answer(tmp_path):
    source = tmp_path / "project" / "A.java"
    source.parent.mkdir()
    source.write_text("class A {}")
    measurements = run_speed(tmp_path, source.parent, "--only", "import", "edit")
    [ready], [overlaid] = (
        measurements["import", f"first import, {until}"]["ours"]
        for until in ["to structured queries", "overlays included"]
    )
    assert ready < overlaid
    assert measurements["edit", "first edit to fresh answer"]["disagreements"] == []
    assert source.read_text() == "class A {}"


def test_a_directory_without_java_is_an_error(tmp_path, capsys):
    assert main(["speed", str(tmp_path)]) == 2
    assert f"{tmp_path} contains no Java files" in capsys.readouterr().err


@pytest.mark.anyio
async def test_unequal_and_failed_answers_are_counted_and_shown():
    line = {("A.java", 1)}
    ours = build_client({"same": line, "other": {("B.java", 2)}, "broken": ToolError("too large", "refused")})
    clients = {"ours": ours, STOCK_CLIENT: build_client({"same": line, "other": line, "broken": line})}
    results = await RoundRunner().run_rounds(clients, [build_queries("same", "other", "broken")])
    markdown_text = render_speed_markdown(
        Subject("project", build_measurement("section", "all", "ours", results, None))
    )
    assert "| 1 of 3 |" in markdown_text
    assert "1 only in Lessmore (B.java" in markdown_text
    assert "Lessmore failed: too large" in markdown_text


@pytest.mark.anyio
async def test_stock_joern_is_restarted_after_a_timeout(shop, tmp_path):
    await copy_lessmore_graph(shop, tmp_path / "cpg.bin")
    endless, quick = "Iterator.from(0).filter(_ => false)", 'Iterator(("", "A.java", 1))'
    ours = build_client({endless: set(), quick: {("A.java", 1)}})
    async with start_stock_server(tmp_path / "cpg.bin") as stock:

        async def run_query(query):
            return await query_stock(stock, 1 if query.traversal == endless else 120, query)

        clients = {"ours": ours, STOCK_CLIENT: Client(run_query, restart=stock.start)}
        results = await RoundRunner().run_rounds(clients, [build_queries(endless, quick)])
    [measurement] = build_measurement("section", "all", "ours", results, None)
    assert len(measurement.baseline) == 2
    assert [item.detail for item in measurement.disagreements] == [
        "stock failed: no answer in time, so its true time is longer"
    ]


@pytest.mark.parametrize(
    ("ours", "baseline", "target", "is_met"),
    [([1, 2, 90], [40], 20, True), ([3], [40], 20, False), ([0.2], [], 0.3, True), ([0.4], [], 0.3, False)],
)
def test_a_target_is_a_ratio_of_medians_or_else_a_limit(ours, baseline, target, is_met):
    assert Measurement("section", "name", ours, baseline, target=target).meets_target is is_met


def test_a_scan_with_findings_is_timed_beside_the_import(shop, tmp_path):
    [measurement] = run_speed(tmp_path, shop, "--only", "scan").values()
    assert (len(measurement["ours"]), len(measurement["baseline"])) == (1, 1)
