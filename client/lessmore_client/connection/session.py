"""An MCP session with the server, over stdio or HTTP. The client has no other access to the server."""

import gc
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

lazy import httpx2
lazy from mcp import Client, MCPError
lazy from mcp.client.streamable_http import streamable_http_client

from lessmore_client.connection.server_process import open_transport, start_server
from lessmore_client.errors import ToolError, UserError, get_first_leaf
lazy from lessmore_ir.diagnostics import MoreRows
lazy from lessmore_ir.http_token import find_credentials
lazy from lessmore_ir.protocol import ERROR_KIND_KEY, UNTRUNCATED_KEY, Note, parse_diagnostics

type ProgressCallback = Callable[[float, str], None]
"""Receives the completed fraction and the name of the stage."""

_MAX_PAGE_ROWS = 1000
_HTTP_TIMEOUT_SECONDS = 120


class ToolResult(dict[str, Any]):
    """A tool's structured content. `diagnostics` holds its `notes` as values, each with its message."""

    def __init__(self, content: Mapping[str, Any], diagnostics: Sequence[Note] = ()) -> None:
        super().__init__(content)
        self.diagnostics = diagnostics


class Connection:
    # Not a dataclass: that would evaluate the annotation, and import `mcp` before the server has started.
    def __init__(self, client: Client) -> None:
        self.client = client

    async def call_tool(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        on_progress: ProgressCallback | None = None,
        *,
        untruncated: bool = False,
    ) -> ToolResult:
        """Retries while the graph is building. `untruncated` lifts the size limit that applies to hosts."""

        async def forward_progress(progress: float, total: float | None, message: str | None) -> None:
            if on_progress:
                on_progress(progress / (total or 1), message or "")

        request_meta: Any = {UNTRUNCATED_KEY: True} if untruncated else None
        while True:
            result = await self.client.call_tool(
                tool,
                dict(arguments),
                progress_callback=forward_progress if on_progress else None,
                meta=request_meta,
            )
            if not result.is_error:
                return ToolResult(result.structured_content, parse_diagnostics(result.meta))
            if (kind := (result.meta or {}).get(ERROR_KIND_KEY, "engine")) != "building":
                raise ToolError("\n".join(part.text for part in result.content if part.type == "text"), kind)

    async def open_project(
        self, path: Path, language: str | None = None, on_progress: ProgressCallback | None = None
    ) -> ToolResult:
        """Waits until the project's graph is ready."""
        arguments = {"path": str(path)} | ({"language": language} if language else {})
        while True:
            project = await self.call_tool("open_project", arguments, on_progress, untruncated=True)
            if project["state"] == "failed":
                raise ToolError(project["error"], "engine")
            if project["state"] != "building":
                return project

    async def prepare_raw_cpgql(
        self, project: str | Path | None = None, on_progress: ProgressCallback | None = None
    ) -> None:
        """Waits for the compiler and the data-flow overlay, which the first raw query would wait for."""
        arguments = {"query": "cpg.file.size"} | ({"project": str(project)} if project else {})
        await self.call_tool("run_cpgql", arguments, on_progress)

    async def fetch_all_rows(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        max_rows: int | None = None,
        on_progress: ProgressCallback | None = None,
    ) -> ToolResult:
        """Merges the pages of a listing, up to `max_rows` rows, and the diagnostics of those pages."""
        rows: list[Any] = []
        notes_by_message: dict[str, Note] = {}
        page_arguments = dict(arguments)
        while True:
            limit = _MAX_PAGE_ROWS if max_rows is None else min(_MAX_PAGE_ROWS, max_rows - len(rows))
            page = await self.call_tool(
                tool, page_arguments | {"limit": limit}, on_progress, untruncated=True
            )
            rows += page["rows"]
            is_last_page = not page["next_cursor"] or len(rows) == max_rows
            notes_by_message |= {
                note.message: note
                for note in page.diagnostics
                if is_last_page or not isinstance(note.diagnostic, MoreRows)
            }
            if is_last_page:
                content = page | {
                    "rows": rows,
                    "notes": list(dict.fromkeys([*notes_by_message, *page["notes"]])),
                }
                return ToolResult(content, list(notes_by_message.values()))
            page_arguments["cursor"] = page["next_cursor"]


@asynccontextmanager
async def connect(directories: Sequence[Path], *server_options: str) -> AsyncIterator[Connection]:
    """Starts a server for `directories`, and stops it on exit."""
    async with start_server([*server_options, *(str(path.resolve()) for path in directories)]) as process:
        client_class = _import_client_class()
        with _translate_protocol_errors():
            async with client_class(open_transport(process)) as client:
                yield Connection(client)


@asynccontextmanager
async def connect_to_url(url: str) -> AsyncIterator[Connection]:
    """Connects to a running server, with `LESSMORE_TOKEN` or the token that this user's server generated."""
    url, token = find_credentials(url)
    headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def check_authorization(response: httpx2.Response) -> None:
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            problem = "rejected the bearer token" if token else "requires a bearer token"
            raise UserError(f"{url} {problem}. Set LESSMORE_TOKEN to the token of that server.")

    # A mount of None bypasses HTTP_PROXY, which would otherwise receive the token of a loopback server.
    direct_hosts = dict.fromkeys(f"all://{host}" for host in ("localhost", "127.0.0.1", "[::1]"))
    async with (
        httpx2.AsyncClient(
            headers=headers,
            timeout=_HTTP_TIMEOUT_SECONDS,
            mounts=direct_hosts,
            event_hooks={"response": [check_authorization]},
        ) as http_client,
        Client(streamable_http_client(url, http_client=http_client)) as client,
    ):
        yield Connection(client)


@cache
def _import_client_class() -> type[Client]:
    """Imports `mcp` without garbage collection: its objects are never freed, so tracing them is wasted."""
    gc.disable()
    client_class = Client
    gc.freeze()
    gc.enable()
    return client_class


@contextmanager
def _translate_protocol_errors() -> Iterator[None]:
    try:
        yield
    except* MCPError as group:
        raise UserError(f"The request to the server failed: {get_first_leaf(group)}.") from group
