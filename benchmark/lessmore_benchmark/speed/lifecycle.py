"""The sections that time a project's first import, a server's start, a scan, and an edit."""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mcp import Client, StdioServerParameters

from lessmore_benchmark.speed.clients import query_stock, query_tool, run_program
from lessmore_benchmark.speed.measurements import Disagreement, Measurement, measure_seconds, sample_memory
from lessmore_benchmark.speed.options import Options
from lessmore_benchmark.speed.rounds import describe_difference
from lessmore_benchmark.speed.workload import QuerySampler, load_questions
from lessmore_benchmark.stock import LANGUAGE
from lessmore_benchmark.stock.graphs import run_stock_import
from lessmore_benchmark.stock.server import start_stock_server
from lessmore_client.connection.server_process import SERVER_ARGUMENTS
from lessmore_client.connection.session import Connection, connect
from lessmore_client.errors import UserError
from lessmore_ir.languages import detect_language

_SCAN_EXIT_STATUSES = (0, 1, 3)
"""No findings, findings, and an incomplete scan."""
_MINIMAL_SERVER_ARGUMENTS = ("-c", "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run()")


def list_source_files(directory: Path) -> list[Path]:
    files = (file for file in directory.rglob("*") if detect_language(file.name) == LANGUAGE)
    if source_files := sorted(file for file in files if file.is_file() and not file.is_symlink()):
        return source_files
    raise UserError(
        f"{directory} contains no Java files. The speed benchmark takes directories of Java source."
    )


def count_lines(directory: Path) -> int:
    return sum(len(file.read_bytes().splitlines()) for file in list_source_files(directory))


def copy_files(files: Sequence[Path], source: Path, target: Path) -> Path:
    for file in files:
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return target


def add_class(root: Path) -> str:
    """Edits a file, so that no cache has the project's graph. Returns the name of the class that it adds."""
    name = f"Added{uuid.uuid4().hex}"
    with max(list_source_files(root), key=lambda file: file.stat().st_size).open("a") as largest:
        largest.write(f"\nclass {name} {{}}\n")
    return name


async def time_stock_import(root: Path, work_directory: Path) -> tuple[float, float]:
    """Returns the seconds and the peak megabytes."""
    async with sample_memory() as megabytes:
        seconds, _ = await measure_seconds(run_stock_import(root, work_directory / "stock.bin"))
    return seconds, max(megabytes)


class _ImportTiming(NamedTuple):
    seconds: float
    """From the server's start until the project is ready for structured queries."""
    megabytes: float
    with_overlays: float
    """Until the overlays that raw CPGQL reads are ready too."""


async def _time_import(root: Path) -> _ImportTiming:
    add_class(root)
    started = time.perf_counter()
    seconds_by_fraction: dict[float, float] = {}

    def on_progress(fraction: float, stage: str) -> None:
        seconds_by_fraction[fraction] = time.perf_counter() - started

    async with sample_memory() as megabytes, connect([root]) as connection:
        await connection.open_project(root)
        ready, peak = time.perf_counter() - started, max(megabytes)
        await connection.prepare_raw_cpgql(on_progress=on_progress)
    return _ImportTiming(ready, peak, seconds_by_fraction[max(seconds_by_fraction)])


async def measure_import(root: Path, work_directory: Path, stock: tuple[float, float]) -> list[Measurement]:
    sample_root = copy_files(list_source_files(root)[::10], root, work_directory / "tenth")
    growth = count_lines(root) / count_lines(sample_root)
    sample_timing, full_timing = await _time_import(sample_root), await _time_import(root)
    baseline_label = "beside a tenth of the files, scaled up by lines"
    return [
        Measurement(
            "import", "first import, overlays included", [full_timing.with_overlays], [stock[0]], target=2
        ),
        Measurement("import", "first import, to structured queries", [full_timing.seconds], [stock[0]]),
        Measurement("import", "peak memory", [full_timing.megabytes], [stock[1]], "MB"),
        Measurement(
            "import",
            f"time, {baseline_label}",
            [full_timing.seconds],
            [sample_timing.seconds * growth],
            target=1,
        ),
        Measurement(
            "import",
            f"peak memory, {baseline_label}",
            [full_timing.megabytes],
            [sample_timing.megabytes * growth],
            "MB",
            1,
        ),
    ]


async def measure_scan(root: Path) -> list[Measurement]:
    add_class(root)
    import_seconds, _ = await measure_seconds(
        run_program("lessmore", "query", str(root), "classes", "--name", "None")
    )
    scan = run_program("lessmore", "scan", str(root), "--format", "json", exit_statuses=_SCAN_EXIT_STATUSES)
    scan_seconds, _ = await measure_seconds(scan)
    name = "lessmore scan on a cached graph, beside our own import"
    return [Measurement("scan", name, [scan_seconds], [import_seconds], target=1 / 2)]


async def measure_edit(root: Path, stock_seconds: float) -> list[Measurement]:
    async with connect([root]) as connection:
        await connection.open_project(root)
        return [
            await _time_edit(name, connection, root, stock_seconds) for name in ("first edit", "next edit")
        ]


async def _time_edit(name: str, connection: Connection, root: Path, stock_seconds: float) -> Measurement:
    query = {"query_type": "classes", "name": add_class(root)}
    seconds, listing = await measure_seconds(connection.call_tool("structured_query", query))
    stale = [] if listing["total"] == 1 else [Disagreement(str(query), "the added class was not found")]
    return Measurement("edit", f"{name} to fresh answer", [seconds], [stock_seconds], "s", 4, stale)


async def measure_start(root: Path, graph: Path, options: Options) -> list[Measurement]:
    ours, stock_seconds, disagreements = [], [], []
    for repeat in range(options.repeats):
        started = time.perf_counter()
        async with start_stock_server(graph) as stock:
            # Stock's first answer is the list of names, which is a simpler query than Lessmore's.
            (query,) = await QuerySampler(stock, root, options.seed + repeat).sample_queries(
                load_questions("structural")[0], 1
            )
            stock_seconds.append(time.perf_counter() - started)
            expected = await query_stock(stock, options.timeout, query)
        started = time.perf_counter()
        async with connect([root]) as connection:
            answer = await query_tool(connection, query)
            ours.append(time.perf_counter() - started)
        if detail := describe_difference(answer, expected):
            disagreements.append(Disagreement(str(query.arguments), detail))
    handshakes = [
        (
            await _time_handshake(*SERVER_ARGUMENTS, str(root)),
            await _time_handshake(*_MINIMAL_SERVER_ARGUMENTS),
        )
        for _ in ours
    ]
    own_handshakes, minimal_handshakes = map(list, zip(*handshakes, strict=True))
    return [
        Measurement("start", "to first answer, cached graph", ours, stock_seconds, "s", 5, disagreements),
        Measurement(
            "start", "handshake, beside a bare MCP server", own_handshakes, minimal_handshakes, target=1 / 1.2
        ),
    ]


async def _time_handshake(*arguments: str) -> float:
    server = StdioServerParameters(command=sys.executable, args=list(arguments), env=dict(os.environ))
    started = time.perf_counter()
    async with Client(server):
        return time.perf_counter() - started
