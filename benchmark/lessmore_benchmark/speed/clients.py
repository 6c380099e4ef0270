"""Runs one query: on Lessmore through each interface, or on stock Joern."""

import json
import shutil
import sysconfig
from collections.abc import AsyncIterator, Awaitable, Callable, Container
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import httpx2
import psutil

from lessmore_benchmark.speed.workload import Locations, Query, extract_row_locations, extract_tuple_locations
from lessmore_benchmark.stock.server import StockServer, find_free_port, wait_until_listening
from lessmore_client.connection.server_process import start_server
from lessmore_client.connection.session import Connection, connect, connect_to_url
from lessmore_client.errors import UserError

type QueryFunction = Callable[[Query], Awaitable[Locations]]


@asynccontextmanager
async def serve_project(interface: str, root: Path) -> AsyncIterator[tuple[Connection, psutil.Process]]:
    """Starts a new server over `stdio` or `http`, and opens the project."""
    existing_children = psutil.Process().children()
    async with connect([root]) if interface == "stdio" else _connect_over_http(root) as connection:
        await connection.open_project(root)
        yield (
            connection,
            next(child for child in psutil.Process().children() if child not in existing_children),
        )


@asynccontextmanager
async def _connect_over_http(root: Path) -> AsyncIterator[Connection]:
    port = find_free_port()
    async with start_server(["--http", "--port", str(port), str(root)]) as process:
        if not await wait_until_listening(process, port):
            raise UserError("The HTTP server did not start.")
        url = f"http://127.0.0.1:{port}/mcp"
        # The server listens before it writes its token file, but responds only afterwards.
        async with httpx2.AsyncClient(timeout=None, trust_env=False) as http_client:
            await http_client.head(url)
        async with connect_to_url(url) as connection:
            yield connection
        process.terminate()


async def query_tool(connection: Connection, query: Query) -> Locations:
    if query.question.tool == "read_source":
        sources = (await connection.call_tool("read_source", query.arguments, untruncated=True))["sources"]
        return {(source["file"], source["end_line"]) for source in sources}
    return extract_row_locations(
        (await connection.fetch_all_rows(query.question.tool, query.arguments))["rows"]
    )


async def query_raw_tool(connection: Connection, query: Query) -> Locations:
    """Runs stock's CPGQL. Each of the two raw tools gets half of the queries, as they share a cache."""
    if select_raw_tool(query) == "run_cpgql":
        answer = await connection.call_tool("run_cpgql", {"query": query.cpgql}, untruncated=True)
        return extract_tuple_locations(json.loads(answer["value"]))
    listing = await connection.fetch_all_rows("run_custom_query", {"query": query.traversal})
    return {(row["value"][1], row["value"][2]) for row in listing["rows"]}


def select_raw_tool(query: Query) -> str:
    return "run_cpgql" if len(query.traversal) % 2 else "run_custom_query"


async def query_command_line(root: Path, query: Query) -> Locations:
    output = await run_program(
        "lessmore", "query", str(root), json.dumps(query.arguments), "--format", "json"
    )
    return extract_row_locations(json.loads(output)["rows"])


async def query_stock(stock: StockServer, timeout: float, query: Query) -> Locations:
    return extract_tuple_locations(await stock.run_query(query.cpgql, timeout))


async def run_program(name: str, *arguments: str, exit_statuses: Container[int] = (0,)) -> bytes:
    """Runs one of this installation's commands, and returns its standard output."""
    program = shutil.which(name, path=sysconfig.get_path("scripts")) or name
    process = await anyio.run_process([program, *arguments], check=False)
    if process.returncode not in exit_statuses:
        raise UserError(f"{name} failed: {process.stderr.decode(errors='replace')}")
    return process.stdout
