"""Server middleware that records a host's tool calls as trace events."""

import logging
import time
from datetime import datetime
from pathlib import Path
from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.types import CallToolResult, TextContent

from lessmore_engine.errors import EngineError
from lessmore_ir.formats.trace import HostToolCall, TraceWriter
from lessmore_ir.protocol import ERROR_KIND_KEY

_logger = logging.getLogger(__name__)


class TraceRecorder:
    def __init__(self, path: Path) -> None:
        self._writer = TraceWriter(path)

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method != "tools/call":
            return await call_next(ctx)
        params, client_params = ctx.params or {}, ctx.session.client_params
        arguments = params.get("arguments")
        fields: dict[str, Any] = {
            "started": datetime.now().astimezone().isoformat(" ", "seconds"),
            "host": client_params.client_info.name if client_params else "",
            "tool": str(params.get("name")),
            "arguments": arguments if isinstance(arguments, dict) else {},
        }
        start_time = time.perf_counter()
        try:
            result = await call_next(ctx)
            fields |= _extract_outcome(CallToolResult.model_validate(result))
            return result
        except anyio.get_cancelled_exc_class():
            fields |= {"error": "The host cancelled the call.", "error_kind": "cancelled"}
            raise
        except Exception as error:
            fields |= {"error": str(error), "error_kind": "protocol"}
            raise
        finally:
            self._write_event(HostToolCall(**fields, seconds=round(time.perf_counter() - start_time, 4)))

    def _write_event(self, event: HostToolCall) -> None:
        try:
            self._writer.append(event)
        except OSError as error:
            _logger.warning("Could not record a call of %r in the trace: %s", event.tool, error)


def _extract_outcome(result: CallToolResult) -> dict[str, Any]:
    if result.is_error:
        message = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        return {"error": message, "error_kind": (result.meta or {}).get(ERROR_KIND_KEY, EngineError.kind)}
    return {"cpgql": result.structured_content.get("cpgql"), "result": result.structured_content}
