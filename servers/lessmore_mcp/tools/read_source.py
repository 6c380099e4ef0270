"""The handler of `read_source`, which reads from the snapshot that the graph was built from."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from lessmore_engine.errors import InvalidRequestError
from lessmore_engine.projects.graph import Graph
from lessmore_ir.diagnostics import Diagnostic, TruncatedSource
from lessmore_ir.planner.mapper import map_query
from lessmore_ir.syntax.normalization import parse_name_filters
from lessmore_ir.syntax.query import Match, Output, Query, Selector
from lessmore_mcp.context import ProjectContext, ToolContext
from lessmore_mcp.diagnostics.coverage import check_coverage, check_encodings
from lessmore_mcp.diagnostics.empty_result import explain_empty_result
from lessmore_mcp.diagnostics.messages import format_diagnostic
from lessmore_mcp.limits import MAX_PAGE_ROWS
from lessmore_mcp.tools.arguments import ReadSourceArguments
from lessmore_mcp.tools.elision import count_fitting_items, measure_json
from lessmore_mcp.tools.results import ToolOutput, get_content_limit

_MAX_LISTED_FILES = 10


class _LineRange(NamedTuple):
    file: str
    start_line: int
    end_line: int | None


async def read_source(context: ToolContext, arguments: ReadSourceArguments) -> ToolOutput:
    if not (arguments.method or arguments.file):
        raise InvalidRequestError(
            "Missing argument. Expected `method`, or `file` with `start_line` and `end_line`."
        )
    if arguments.method and (arguments.start_line or arguments.end_line):
        raise InvalidRequestError("`start_line` and `end_line` cannot be combined with `method`.")
    project = await context.load_project(arguments.project)
    file = _resolve_file(project, arguments.file) if arguments.file else ""
    diagnostics: list[Diagnostic] = []
    if arguments.method:
        selector = _build_method_selector(arguments.method, file)
        diagnostics += check_coverage(project.graph, selector)
        ranges, range_count = await _find_method_ranges(project, selector, diagnostics)
    else:
        ranges, range_count = [_LineRange(file, arguments.start_line or 1, arguments.end_line)], 1
    diagnostics += check_encodings(project.graph, {line_range.file for line_range in ranges})
    max_characters = get_content_limit(context.untruncated) - measure_json(
        [*map(format_diagnostic, diagnostics)]
    )
    sources, truncation = _read_ranges(project.graph, ranges, range_count, max_characters)
    return ToolOutput({"sources": sources}, [*diagnostics, *truncation])


def _resolve_file(project: ProjectContext, path: str) -> str:
    files = project.graph.files
    name = path.replace("\\", "/").removeprefix(f"{project.project.root.as_posix()}/").removeprefix("./")
    matches = [name] if name in files else [file for file in files if file.endswith(f"/{name}")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InvalidRequestError(f"file: {path!r} could be any of {', '.join(matches[:_MAX_LISTED_FILES])}.")
    files_by_base_name = {file.rpartition("/")[2]: file for file in files}
    nearest = [
        files_by_base_name[match] for match in get_close_matches(name.rpartition("/")[2], files_by_base_name)
    ]
    hint = f" Nearest: {', '.join(nearest)}." if nearest else ""
    raise InvalidRequestError(f"file: {path!r} is not a source file of this project's graph.{hint}")


def _build_method_selector(name: str, file: str) -> Selector:
    selector = Selector("method").with_filters(*parse_name_filters("name", name, "method", "method"))
    return selector.with_filters(Match("file", (file,))) if file else selector


async def _find_method_ranges(
    project: ProjectContext, selector: Selector, diagnostics: Sequence[Diagnostic]
) -> tuple[list[_LineRange], int]:
    """Returns one page of ranges and their total count. If there is none, the error quotes `diagnostics`."""
    plan = map_query(Query(selector, Output(("file", "firstLine", "lineNumber", "lines"))))
    page = await project.run_plan(plan, limit=MAX_PAGE_ROWS)
    if not page.rows:
        causes = filter(None, [await explain_empty_result(project, selector), *diagnostics])
        raise InvalidRequestError(f"method: {' '.join(map(format_diagnostic, causes))}")
    ranges = [
        _LineRange(row["file"], row["firstLine"], row["lineNumber"] + row["lines"] - 1) for row in page.rows
    ]
    return ranges, page.total


def _read_ranges(
    graph: Graph, ranges: Sequence[_LineRange], range_count: int, remaining_characters: int
) -> tuple[list[dict[str, Any]], list[TruncatedSource]]:
    sources: list[dict[str, Any]] = []
    for line_range in ranges:
        file, start_line, _ = line_range
        lines = _read_lines(graph, line_range)
        source = {"file": file, "start_line": start_line, "end_line": start_line + len(lines) - 1, "text": ""}
        line_count = count_fitting_items(lines, remaining_characters - measure_json(source) - len(file))
        if not sources:
            line_count = max(line_count, 1)  # A single line over the limit is elided.
        if line_count:
            sources.append(
                source | {"end_line": start_line + line_count - 1, "text": "\n".join(lines[:line_count])}
            )
            remaining_characters -= measure_json(sources[-1]) + 1
        if line_count < len(lines):
            break
    else:
        if range_count == len(sources):
            return sources, []
    return sources, [TruncatedSource(file, start_line + line_count, range_count - len(sources))]


def _read_lines(graph: Graph, line_range: _LineRange) -> list[str]:
    file, start_line, end_line = line_range
    lines = graph.get_source(file).removesuffix("\n").split("\n")
    if start_line > min(end_line or len(lines), len(lines)):
        raise InvalidRequestError(
            f"start_line: {start_line} is after `end_line` or the last line. {file} has {len(lines)} lines."
        )
    return lines[start_line - 1 : end_line]
