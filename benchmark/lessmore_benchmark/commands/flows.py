"""Score the flow analysis on OWASP Benchmark or SecuriBench Micro, beside stock Joern."""

import argparse
from pathlib import Path

lazy import anyio

lazy from lessmore_benchmark.flows.benchmarks import read_benchmark
lazy from lessmore_benchmark.flows.engines import run_lessmore, run_stock, select_node_ids
lazy from lessmore_benchmark.flows.report import print_misclassified_cases, print_scores
lazy from lessmore_benchmark.stock import LANGUAGE
lazy from lessmore_client.connection.project import LONG_TIMEOUT_OPTIONS, open_project_session
lazy from lessmore_client.rendering.console import create_console, print_notes


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directories", nargs="+", type=Path, metavar="DIR", help="a copy of either benchmark")
    parser.add_argument(
        "--mistakes", action="store_true", help="list Lessmore's false negatives and false positives"
    )
    parser.add_argument("--no-stock", action="store_true", help="do not run stock Joern")
    parser.add_argument(
        "--stock-timeout",
        type=float,
        default=900,
        metavar="SECONDS",
        help="timeout of each of stock Joern's queries (default: %(default)s)",
    )


def run_command(arguments: argparse.Namespace) -> int:
    anyio.run(_score_benchmarks, arguments)
    return 0


async def _score_benchmarks(arguments: argparse.Namespace) -> None:
    console = create_console()
    for benchmark in [read_benchmark(directory.resolve()) for directory in arguments.directories]:
        session = open_project_session(benchmark.directory, LANGUAGE, *LONG_TIMEOUT_OPTIONS)
        async with session as (connection, overview):
            runs = [await run_lessmore(connection, benchmark)]
            node_ids = None if arguments.no_stock else await select_node_ids(connection, benchmark)
        notes = overview["notes"]
        if node_ids:
            try:
                runs.append(await run_stock(benchmark, node_ids, arguments.stock_timeout))
            except TimeoutError:
                notes = [*notes, f"Stock Joern took over {arguments.stock_timeout:g} s for one query."]
        print_scores(console, benchmark, runs)
        print_notes(console, notes)
        if arguments.mistakes:
            print_misclassified_cases(console, benchmark, runs[0])
