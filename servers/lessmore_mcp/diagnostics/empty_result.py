"""Explains why a selector matches no element."""

import re
from dataclasses import replace

lazy from rapidfuzz import fuzz, process, utils

from lessmore_ir.diagnostics import Diagnostic, NoElements, NoRecognisedEndpoints, UnmatchedFilter
from lessmore_ir.frameworks.loader import list_web_frameworks
from lessmore_ir.planner.mapper import map_field_values
from lessmore_ir.syntax.kinds import KINDS
from lessmore_ir.syntax.normalization import is_regex
from lessmore_ir.syntax.query import Filter, Match, Relation, Selector
from lessmore_mcp.context import ProjectContext
from lessmore_mcp.diagnostics.selectors import select_explicit

_MAX_LISTED_VALUES = 6
_MAX_COMPARED_VALUES = 50_000
_UNDELIMITED_REGEX = re.compile(r"\.[*+]|\w\|\w|^\^|\w\$$|\\[.dw]|\(\?|\[\w-\w")
_NAMED_KINDS = ("method", "call", "class", "field", "parameter", "annotation")


async def explain_empty_result(project: ProjectContext, selector: Selector) -> Diagnostic | None:
    """Applies the filters in order, and describes the first that leaves no element, if there is one."""
    query_type = KINDS[selector.kind].query_type
    candidates = replace(selector, filters=())
    if not (candidate_count := await project.count_elements(candidates)):
        if selector.kind == "endpoint":
            return NoRecognisedEndpoints(list_web_frameworks(project.graph.language))
        return NoElements(query_type, is_prebuilt_graph=project.project.root.is_file())
    for next_filter in selector.filters:
        narrowed = candidates.with_filters(next_filter)
        if not (narrowed_count := await project.count_elements(narrowed)):
            diagnostic = UnmatchedFilter(
                query_type,
                candidate_count,
                passed_filters=[passed_filter.field for passed_filter in candidates.filters],
                failing_filter=next_filter.field,
                negated=next_filter.negated,
                patterns=next_filter.patterns[:_MAX_LISTED_VALUES] if isinstance(next_filter, Match) else (),
            )
            return await _add_hints(diagnostic, project, candidates, next_filter)
        candidates, candidate_count = narrowed, narrowed_count
    return None


async def _add_hints(
    diagnostic: UnmatchedFilter, project: ProjectContext, candidates: Selector, failing_filter: Filter
) -> UnmatchedFilter:
    match failing_filter:
        case Match(field, patterns, negated=False) if field != "code":
            diagnostic = await _add_similar_values(diagnostic, project, candidates, field, patterns[0])
            counts = await _count_other_kinds(project, candidates.kind, failing_filter)
            return replace(diagnostic, counts_by_query_type=counts)
        case Relation("extends", (Selector(filters=(Match("name", patterns),)), *_), negated=False):
            return await _add_similar_values(diagnostic, project, candidates, "supertype", patterns[0])
        case Relation(targets=all_targets, negated=False):
            if (targets := select_explicit(all_targets)) and not await project.count_elements(*targets):
                return replace(diagnostic, cause=await explain_empty_result(project, targets[-1]))
    return diagnostic


async def _add_similar_values(
    diagnostic: UnmatchedFilter, project: ProjectContext, candidates: Selector, field: str, pattern: str
) -> UnmatchedFilter:
    if not is_regex(pattern) and _UNDELIMITED_REGEX.search(pattern):
        return replace(diagnostic, regex_suggestion=f"/{pattern}/")
    page = await project.run_plan(map_field_values(candidates, field), limit=_MAX_COMPARED_VALUES)
    values = [value for value in map(str, page.rows) if value and not value.endswith(".")]
    if field not in ("file", "package", "route"):
        values = [value for value in values if ("." in value) == ("." in pattern)]
    if len(values) <= _MAX_LISTED_VALUES:
        return replace(diagnostic, candidate_values=sorted(values))
    # Compare only as many trailing segments as the pattern has.
    separator = "/" if field in ("file", "route") else "."
    segment_count = pattern.count(separator) + 1
    suffixes = dict.fromkeys(separator.join(value.split(separator)[-segment_count:]) for value in values)
    matches = process.extract(
        pattern, list(suffixes), scorer=fuzz.ratio, processor=utils.default_process, limit=_MAX_LISTED_VALUES
    )
    return replace(diagnostic, nearest_values=[value for value, _, _ in matches])


async def _count_other_kinds(project: ProjectContext, kind: str, failing_filter: Match) -> dict[str, int]:
    if failing_filter.field != "name" or kind not in _NAMED_KINDS:
        return {}
    return {
        KINDS[other_kind].query_type: count
        for other_kind in _NAMED_KINDS
        if other_kind != kind
        and (count := await project.count_elements(Selector(other_kind, (failing_filter,))))
    }
