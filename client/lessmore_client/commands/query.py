"""Run one query and print the result. With no query, describe the project.

For example: `lessmore query . methods --annotation PostMapping`, or
`lessmore query . --source request --sink sql`. Repeat a flag to pass a list.
"""

import argparse
import json
from pathlib import Path
from typing import Any

lazy import anyio

from lessmore_client.arguments.project import add_project_arguments
from lessmore_client.arguments.query import add_query_arguments, read_query
from lessmore_client.connection.project import LONG_TIMEOUT_OPTIONS, connect_to_project, open_project_session
from lessmore_client.errors import UserError
lazy from lessmore_client.rendering.console import create_console
lazy from lessmore_client.rendering.listings import print_listing, print_overview
lazy from lessmore_client.rendering.progress import show_progress_bar
lazy from lessmore_client.rendering.text import render_plain
lazy from lessmore_client.saved_queries import save_query


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR [QUERY] [flags]"
    add_project_arguments(parser)
    add_query_arguments(parser)
    parser.add_argument("--cpgql", metavar="TEXT", help="run raw CPGQL instead of a structured query")
    parser.add_argument("--limit", type=int, metavar="N", help="print only the first N rows")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument("--show-cpgql", action="store_true", help="also print the query as CPGQL")
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="add the query to a file for `scan --queries`"
    )
    parser.add_argument("--save-as", metavar="NAME", help="the saved query's name")


def run_command(arguments: argparse.Namespace) -> int:
    query = read_query(arguments)
    if arguments.cpgql is not None and query is not None:
        raise UserError("Pass either --cpgql or a structured query, not both.")
    if arguments.limit is not None and arguments.limit < 1:
        raise UserError(f"--limit must be at least 1, got {arguments.limit}.")
    if arguments.save_as and not arguments.save:
        raise UserError("--save-as requires --save FILE.")
    if arguments.save and query is None:
        raise UserError("--save requires a structured query.")
    if query is not None:
        anyio.run(_run_query, arguments, "structured_query", query)
    elif arguments.cpgql is not None:
        anyio.run(_run_query, arguments, "run_custom_query", {"query": arguments.cpgql})
    else:
        anyio.run(_describe_project, arguments)
    if arguments.save and query:
        save_query(arguments.save, query, arguments.save_as)
    return 0


async def _describe_project(arguments: argparse.Namespace) -> None:
    async with open_project_session(arguments.project, arguments.language, *LONG_TIMEOUT_OPTIONS) as (
        _,
        project,
    ):
        if arguments.format == "json":
            print(json.dumps(project, indent=2))
        else:
            print_overview(create_console(), project)


async def _run_query(arguments: argparse.Namespace, tool: str, query: dict[str, Any]) -> None:
    async with connect_to_project(arguments.project, *LONG_TIMEOUT_OPTIONS) as connection:
        project_path = arguments.project.resolve()
        query = query | {"project": str(project_path)}
        with show_progress_bar() as on_progress:
            if arguments.language:
                await connection.open_project(project_path, arguments.language, on_progress)
            if arguments.limit is None and query.keys() & {"limit", "cursor"}:
                listing = await connection.call_tool(tool, query, on_progress, untruncated=True)
            else:
                listing = await connection.fetch_all_rows(tool, query, arguments.limit, on_progress)

        if arguments.format == "json":
            print(json.dumps(listing, indent=2))
        else:
            console = create_console()
            if arguments.show_cpgql:
                console.print(render_plain(listing["cpgql"]), end="\n\n", soft_wrap=True)
            await print_listing(console, connection, str(project_path), listing)
