"""Collects the diagnostics of a structured query's result."""

from collections.abc import AsyncIterator

from lessmore_engine.projects.graph import Page
from lessmore_ir.diagnostics import (
    AssumedEncoding,
    Diagnostic,
    EmptyFlowSelector,
    EmptyPreset,
    LimitedFlows,
    NoFlows,
    RecognisedEndpointsOnly,
    SinksChecked,
    SinksReached,
    UnmatchedGroupCount,
)
from lessmore_ir.frameworks.loader import list_web_frameworks
from lessmore_ir.syntax.query import Flow, Output, Query, Selector
from lessmore_mcp.context import ProjectContext
from lessmore_mcp.diagnostics.coverage import check_coverage, check_encodings
from lessmore_mcp.diagnostics.empty_result import explain_empty_result
from lessmore_mcp.diagnostics.imprecision import check_selector
from lessmore_mcp.diagnostics.selectors import select_explicit, selects_endpoints


async def collect_diagnostics(project: ProjectContext, query: Query, page: Page) -> list[Diagnostic]:
    subject = query.subject
    if isinstance(subject, Flow):
        checks = _check_flow(project, subject, query.output, page.total)
    else:
        checks = _check_listing(project, subject, page.total)
    diagnostics: list[Diagnostic] = []
    async for diagnostic in checks:
        if diagnostic not in diagnostics:
            diagnostics.append(diagnostic)
    selectors = subject.sources + subject.sinks if isinstance(subject, Flow) else (subject,)
    if selects_endpoints(selectors) and await project.count_elements(Selector("endpoint")):
        diagnostics.append(RecognisedEndpointsOnly(list_web_frameworks(project.graph.language)))
    if page.is_flow_limited:
        diagnostics.append(LimitedFlows())
    if any(isinstance(diagnostic, AssumedEncoding) for diagnostic in project.graph.diagnostics):
        # A wrong encoding changes only non-ASCII text, whether in the query or in the rows.
        affected_files = {row.get("file") for row in page.rows} if repr(query).isascii() else None
        diagnostics += check_encodings(project.graph, affected_files)
    return [*diagnostics, *check_coverage(project.graph, subject)]


async def _check_listing(
    project: ProjectContext, selector: Selector, total: int
) -> AsyncIterator[Diagnostic]:
    if not total:
        yield await explain_empty_result(project, selector) or UnmatchedGroupCount()
    async for diagnostic in check_selector(project, selector):
        yield diagnostic


async def _check_flow(
    project: ProjectContext, flow: Flow, output: Output, total: int
) -> AsyncIterator[Diagnostic]:
    source_count = (
        await project.count_elements(*flow.sources) if not total or flow.report == "cleared" else None
    )
    sink_count = await project.count_elements(*flow.sinks, as_sinks=True)
    if source_count == 0:
        yield await _explain_empty_role(project, "source", flow.sources)
    if not sink_count:
        yield await _explain_empty_role(project, "sink", flow.sinks)
    elif flow.report == "sinks" and total and not (output.grouped or output.distinct):
        yield SinksReached(total, sink_count)
    elif total or output.count:
        yield SinksChecked(sink_count)
    elif source_count and flow.report != "cleared":
        yield NoFlows(source_count, sink_count)
    for role, role_selectors in (("barrier", flow.barriers), ("through", flow.through)):
        if (selectors := select_explicit(role_selectors)) and not await project.count_elements(*selectors):
            yield await _explain_empty_role(project, role, selectors)
    for selector in select_explicit(flow.sources + flow.sinks):
        async for diagnostic in check_selector(project, selector):
            yield diagnostic


async def _explain_empty_role(
    project: ProjectContext, role: str, selectors: tuple[Selector, ...]
) -> Diagnostic:
    if explicit_selectors := select_explicit(selectors):
        return EmptyFlowSelector(role, await explain_empty_result(project, explicit_selectors[0]))
    return EmptyPreset(role)
