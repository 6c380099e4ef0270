"""The syntax tree of a query, in normal form: equivalent spellings give equal trees."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from lessmore_ir.syntax.fields import FILTERS

UNBOUNDED = 2**31 - 1
_FILTER_ORDER = {name: index for index, name in enumerate([*FILTERS, "argument"])}


@dataclass(frozen=True)
class Match:
    """One of the patterns matches the field."""

    field: str
    patterns: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True)
class Between:
    field: str
    low: int
    high: int
    negated: bool = False


@dataclass(frozen=True)
class Relation:
    """The element has this relation to an element that one of the targets selects."""

    field: str
    targets: tuple[Selector, ...]
    negated: bool = False
    depth: int = 1
    arguments: tuple[str, ...] = ()
    barriers: tuple[Selector, ...] = ()


Filter = Match | Between | Relation


@dataclass(frozen=True)
class Guards:
    """The checks that end a flow to a sink."""

    flaw: str = ""
    """Selects the built-in checks: a key of `safe_values` in frameworks/guards.toml."""
    if_true: tuple[Selector, ...] = ()
    """Calls that accept their arguments by returning true, or by returning at all."""
    if_false: tuple[Selector, ...] = ()

    def __or__(self, other: Guards) -> Guards:
        return Guards(
            self.flaw or other.flaw,
            merge_alternatives(self.if_true + other.if_true),
            merge_alternatives(self.if_false + other.if_false),
        )


@dataclass(frozen=True)
class Selector:
    kind: str
    filters: tuple[Filter, ...] = ()
    arguments: tuple[str, ...] = ()
    """The positions of the call arguments at which a flow starts or ends."""
    guards: Guards = Guards()
    """Of a sink."""
    from_preset: bool = field(default=False, compare=False)
    """Most selectors of a preset match nothing in a given project, so they get no diagnostics."""

    # Presets are deep trees that each query hashes and sorts again, so the text is computed once.
    @cached_property
    def _text(self) -> str:
        guards = "" if self.guards == Guards() else f", guards={self.guards!r}"
        return f"Selector(kind={self.kind!r}, filters={self.filters!r}, arguments={self.arguments!r}{guards})"

    def __repr__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return hash(self._text)

    def with_guards(self, guards: Guards) -> Selector:
        return self if guards == Guards() else replace(self, guards=self.guards | guards)

    def with_filters(self, *filters: Filter) -> Selector:
        return replace(self, filters=tuple(sorted({*self.filters, *filters}, key=_get_sort_key)))


@dataclass(frozen=True)
class Flow:
    sources: tuple[Selector, ...]
    sinks: tuple[Selector, ...]
    barriers: tuple[Selector, ...] = ()
    through: tuple[Selector, ...] = ()
    report: str = "sinks"


@dataclass(frozen=True)
class Output:
    columns: tuple[str, ...]
    distinct: bool = False
    grouped: bool = False
    count: Between | None = None
    order: tuple[str, ...] = ()


@dataclass(frozen=True)
class Query:
    subject: Selector | Flow
    output: Output


def merge_alternatives(selectors: Iterable[Selector], field_name: str | None = None) -> tuple[Selector, ...]:
    """Sorts alternatives, and merges those that differ only in the patterns of one filter.

    That filter is the first one on `field_name`, or by default each selector's first filter.
    """
    patterns_by_remainder: defaultdict[tuple[str, Selector], set[str]] = defaultdict(set)
    alternatives = set()
    for selector in selectors:
        candidates = (condition for condition in selector.filters if field_name in (None, condition.field))
        match next(candidates, None):
            case Match(name, patterns, negated=False) as mergeable:
                other_filters = tuple(
                    condition for condition in selector.filters if condition is not mergeable
                )
                patterns_by_remainder[name, replace(selector, filters=other_filters)].update(patterns)
            case _:
                alternatives.add(selector)
    for (name, remainder), merged_patterns in patterns_by_remainder.items():
        alternatives.add(remainder.with_filters(Match(name, tuple(sorted(merged_patterns)))))
    return tuple(sorted(alternatives, key=repr))


def _get_sort_key(condition: Filter) -> tuple[int, bool, str]:
    return _FILTER_ORDER[condition.field], condition.negated, repr(condition)
