"""Runs a benchmark's queries on Lessmore, and on stock Joern with the same source and sink nodes."""

import json
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from lessmore_benchmark.flows.benchmarks import Benchmark
from lessmore_benchmark.flows.scores import Sink
from lessmore_benchmark.speed.measurements import measure_resident_megabytes
from lessmore_benchmark.stock import LANGUAGE
from lessmore_benchmark.stock.graphs import copy_lessmore_graph
from lessmore_benchmark.stock.server import start_stock_server
from lessmore_client.connection.session import Connection
from lessmore_ir.planner.mapper import map_query
from lessmore_ir.planner.plan import Binding
from lessmore_ir.planner.steps import ResultType
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.kinds import DATA_FLOW
from lessmore_ir.syntax.parser import parse_query

type NodeIds = Mapping[str, Any]
"""The node ids of one query's sources, sinks and sanitisers."""

# The stock engine has no barriers, so this drops the paths that pass through a sanitiser, as its users do.
_STOCK_QUERY = """
val ends = ujson.read(java.nio.file.Path.of({file}))
def nodes(role: String) = ends(role).arr.iterator.map(id => cpg.graph.node(id.str.toLong)).collectAll[AstNode]
val sanitisers = nodes("sanitisers").toSet
val flows = nodes("sinks").collectAll[CfgNode].reachableByFlows(nodes("sources")).map(_.elements)
val reached = flows.filterNot(_.exists(sanitisers)).map(_.last).toList.distinct
reached.map(sink => List(sink.file.name.head, sink.lineNumber.getOrElse(0).toString)).toJson
"""


@dataclass(frozen=True)
class Run:
    engine: str
    reached_sinks: set[Sink]
    seconds: float
    """The duration of the flow queries alone, on a loaded graph."""
    megabytes: float
    """The resident memory of the engine's processes, after the last query."""


async def run_lessmore(connection: Connection, benchmark: Benchmark) -> Run:
    reached_sinks = set()
    seconds = 0.0
    for preset, query in benchmark.build_queries().items():
        started = time.perf_counter()
        listing = await connection.fetch_all_rows(
            "structured_query", {**query, "project": str(benchmark.directory)}
        )
        reached_sinks |= {Sink(preset, row["file"], row["lineNumber"]) for row in listing["rows"]}
        if query["query_type"] == DATA_FLOW:
            seconds += time.perf_counter() - started
    return Run(
        "Lessmore", reached_sinks, seconds, sum(map(measure_resident_megabytes, psutil.Process().children()))
    )


async def select_node_ids(connection: Connection, benchmark: Benchmark) -> dict[str, NodeIds]:
    node_ids = {}
    for preset, query in benchmark.build_queries().items():
        if query["query_type"] != DATA_FLOW:
            continue
        arguments = {"query": _build_node_id_query(query), "project": str(benchmark.directory)}
        node_ids[preset] = (await connection.call_tool("run_cpgql", arguments, untruncated=True))["value"]
    return node_ids


async def run_stock(benchmark: Benchmark, node_ids: Mapping[str, NodeIds], timeout: float) -> Run:
    reached_sinks = set()
    with tempfile.TemporaryDirectory() as directory:
        graph, file = Path(directory, "cpg.bin"), Path(directory, "ends.json")
        await copy_lessmore_graph(benchmark.directory, graph)
        async with start_stock_server(graph) as server:
            # Waits for the graph and the compiler.
            await server.run_query("cpg.metaData.language.toJson", timeout)
            started = time.perf_counter()
            for preset, ids in node_ids.items():
                file.write_text(json.dumps(ids))  # Too many for a Scala literal.
                locations = await server.run_query(_STOCK_QUERY.format(file=json.dumps(str(file))), timeout)
                reached_sinks |= {Sink(preset, name, int(line)) for name, line in locations}
            return Run(
                "Stock Joern",
                reached_sinks,
                time.perf_counter() - started,
                measure_resident_megabytes(server.jvm),
            )


def _build_node_id_query(query: Mapping[str, object]) -> str:
    """Returns the query's canonical CPGQL up to the flow step, with the selected nodes as ids."""
    plan = map_query(parse_query(query, load_built_in_presets(LANGUAGE)))
    *selection, (_, (sources, sanitisers, _)), _ = plan.result.steps
    assert isinstance(sources, Binding) and isinstance(sanitisers, Binding)
    *bindings, sinks = replace(
        plan, result=replace(plan.result, type=ResultType.VALUE, steps=tuple(selection))
    ).cpgql.split("\n")
    roles = {"sources": sources.name, "sinks": sinks, "sanitisers": sanitisers.name}
    entries = ", ".join(f'"{role}" -> ids({values})' for role, values in roles.items())
    ids = "def ids(values: Iterable[lessmore.query.Value]) = values.map(_.node.id.toString).toList.sorted"
    return "\n".join([*bindings, ids, f"Map({entries})"])
