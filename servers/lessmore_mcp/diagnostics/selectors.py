"""Predicates on the selectors of a query."""

from collections.abc import Iterable

from lessmore_ir.syntax.query import Match, Relation, Selector
from lessmore_ir.syntax.selectors import OPERAND


def select_explicit(selectors: Iterable[Selector]) -> tuple[Selector, ...]:
    """Omits operand tests, which select no elements, and presets, which name much that a project lacks."""
    return tuple(selector for selector in selectors if not selector.from_preset and selector.kind != OPERAND)


def selects_endpoints(selectors: Iterable[Selector]) -> bool:
    """Whether one of `selectors`, or a target of their relations, explicitly selects endpoints."""
    return any(
        selector.kind == "endpoint"
        or any(selects_endpoints(item.targets) for item in selector.filters if isinstance(item, Relation))
        for selector in select_explicit(selectors)
    )


def find_positive_matches(selector: Selector, field: str) -> list[Match]:
    return [
        match
        for match in selector.filters
        if isinstance(match, Match) and match.field == field and not match.negated
    ]
