"""Decides whether a language's files are scanned as a library, whose callers supply the untrusted input."""

from lessmore_client.connection.session import Connection, ToolResult
from lessmore_client.scan.checks import PUBLIC_API_PRESET, REQUEST_PRESET, build_listing_queries


async def detect_library(connection: Connection, project: ToolResult, is_forced: bool) -> bool:
    """True if the files have a public API, and either `is_forced` or they receive no requests."""
    return (
        PUBLIC_API_PRESET in project["presets"]
        and (is_forced or not await _has_elements(connection, project, REQUEST_PRESET))
        and await _has_elements(connection, project, PUBLIC_API_PRESET)
    )


def describe_library_scan(language: str, is_forced: bool) -> str:
    reason = "of --library" if is_forced else "no entry point was recognised in them"
    return (
        f"The {language} files were scanned as a library, because {reason}: "
        "the parameters of their public methods count as untrusted input."
    )


async def _has_elements(connection: Connection, project: ToolResult, preset_name: str) -> bool:
    for query in build_listing_queries(preset_name, project["presets"][preset_name]):
        if query["query_type"] == "calls":
            query["receiver"] = "!?"  # An accessor's name alone is no evidence of an entry point.
        page = await connection.call_tool(
            "structured_query", query | {"project": project["project"], "limit": 1}
        )
        if page["rows"]:
            return True
    return False
