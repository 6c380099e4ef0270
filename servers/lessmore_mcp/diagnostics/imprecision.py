"""Finds the filters of a selector that may give other rows than the caller expects."""

from collections.abc import AsyncIterator
from dataclasses import replace

from lessmore_ir.diagnostics import Diagnostic, GuessedCalls, IneffectiveNegation, UnresolvedReceivers
from lessmore_ir.syntax.normalization import is_regex
from lessmore_ir.syntax.query import Match, Relation, Selector
from lessmore_mcp.context import ProjectContext
from lessmore_mcp.diagnostics.empty_result import explain_empty_result
from lessmore_mcp.diagnostics.selectors import find_positive_matches, select_explicit

_UNRESOLVED_RECEIVER = Match("receiver", ("?",))
_GUESSED_TARGET = Match("modifiers", ("guessed",))


async def check_selector(project: ProjectContext, selector: Selector) -> AsyncIterator[Diagnostic]:
    if selector.kind == "call" and (call_count := await _count_unresolved_calls(project, selector)):
        yield UnresolvedReceivers(call_count)
    for relation in selector.filters:
        if not isinstance(relation, Relation) or not (targets := select_explicit(relation.targets)):
            continue
        if relation.negated and relation.field != "extends" and not await project.count_elements(*targets):
            yield IneffectiveNegation(relation.field, await explain_empty_result(project, targets[-1]))
        if call_count := await _count_guessed_calls(project, relation):
            yield GuessedCalls(call_count)
        for target in targets:
            async for diagnostic in check_selector(project, target):
                yield diagnostic


def _is_qualified(name_filter: Match) -> bool:
    return any("." in pattern for pattern in name_filter.patterns)


async def _count_unresolved_calls(project: ProjectContext, selector: Selector) -> int:
    """Counts the calls that a filter on the receiver's type can neither match nor rule out."""
    name_filter = next(iter(find_positive_matches(selector, "name")), None)
    receiver_filters = [item for item in selector.filters if item.field == "receiver"]
    if not name_filter or not (receiver_filters or _is_qualified(name_filter)):
        return 0
    simple_names = tuple(name if is_regex(name) else name.rpartition(".")[2] for name in name_filter.patterns)
    if "*" in simple_names or "<init>" in simple_names:
        return 0
    other_filters = tuple(item for item in selector.filters if item not in (name_filter, *receiver_filters))
    unmatched_calls = Selector("call", other_filters).with_filters(
        Match("name", simple_names), _UNRESOLVED_RECEIVER, Relation("or", (selector,), negated=True)
    )
    return await project.count_elements(unmatched_calls)


async def _count_guessed_calls(project: ProjectContext, relation: Relation) -> int:
    """Counts the call edges that `relation` follows and that rest on name and arity alone."""
    if relation.field not in ("calls", "called_by"):
        return 0
    targets_are_unqualified_calls = all(
        target.kind == "call" and not any(map(_is_qualified, find_positive_matches(target, "name")))
        for target in relation.targets
    )
    if relation.field == "calls" and relation.depth == 1 and targets_are_unqualified_calls:
        return 0
    return await project.count_elements(
        Selector("call").with_filters(_GUESSED_TARGET, replace(relation, negated=False))
    )
