"""Runs the selected sections, in an order that lets each reuse the previous one's graph."""

import tempfile
from pathlib import Path

import anyio.to_thread

from lessmore_benchmark.speed import lifecycle
from lessmore_benchmark.speed.measurements import MeasurementCallback
from lessmore_benchmark.speed.options import Options
from lessmore_benchmark.speed.programs import measure_help, measure_report
from lessmore_benchmark.speed.queries import measure_queries
from lessmore_benchmark.stock.graphs import copy_lessmore_graph, prepare_toolchains

_QUERY_SECTIONS = {"structural", "raw", "command", "flow"}


async def measure_project(directory: Path, options: Options, record: MeasurementCallback) -> None:
    """Works on a copy of the Java files, because two sections edit them."""
    sections = set(options.sections)
    await anyio.to_thread.run_sync(prepare_toolchains)
    with tempfile.TemporaryDirectory(prefix="lessmore-speed-") as temporary:
        work_directory = Path(temporary).resolve()
        root = lifecycle.copy_files(
            lifecycle.list_source_files(directory), directory, work_directory / "project"
        )
        graph = work_directory / "cpg.bin"
        if sections & {"import", "edit"}:
            stock_import = await lifecycle.time_stock_import(root, work_directory)
        if "import" in sections:
            record(await lifecycle.measure_import(root, work_directory, stock_import))
        if sections & {"start", *_QUERY_SECTIONS}:
            await copy_lessmore_graph(root, graph)
        if "start" in sections:
            record(await lifecycle.measure_start(root, graph, options))
        if sections & _QUERY_SECTIONS:
            await measure_queries(root, graph, options, record)
        if "scan" in sections:
            record(await lifecycle.measure_scan(root))
        if "edit" in sections:
            record(await lifecycle.measure_edit(root, stock_import[0]))


async def measure_programs(options: Options, record: MeasurementCallback) -> None:
    if "help" in options.sections:
        record(await measure_help(options))
    if "report" in options.sections:
        record(await measure_report(options))
