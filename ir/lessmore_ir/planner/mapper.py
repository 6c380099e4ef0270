"""Maps a query in normal form to a plan. Equal queries give equal plans."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

from lessmore_ir.planner.plan import GRAPH, NO_VALUES, Binding, Bindings, Chain, Plan
from lessmore_ir.planner.steps import ResultType
from lessmore_ir.syntax.query import (
    UNBOUNDED,
    Between,
    Filter,
    Flow,
    Guards,
    Match,
    Output,
    Query,
    Relation,
    Selector,
)
from lessmore_ir.syntax.selectors import OPERAND

_ROUTE_FILTERS = ("verb", "route")


class _FlowSteps(NamedTuple):
    search_step: str
    row_step: str


_STEPS_BY_REPORT = {
    "sinks": _FlowSteps("tracedFrom", "flowRows"),
    "pairs": _FlowSteps("tracedFromEach", "flowRows"),
    "sources": _FlowSteps("tracedBackTo", "sourceRows"),
    "cleared": _FlowSteps("tracedFrom", "rows"),
}


def map_query(query: Query) -> Plan:
    mapper = _Mapper()
    subject = query.subject
    if isinstance(subject, Flow):
        results, row_step = mapper.map_flow(subject), _STEPS_BY_REPORT[subject.report].row_step
    else:
        results, row_step = mapper.map_listing(subject), "rows"
    return Plan(
        mapper.bindings, _add_output_steps(results.add_step(row_step, query.output.columns), query.output)
    )


def map_count(selectors: Iterable[Selector], as_sinks: bool = False) -> Plan:
    """Returns a plan with one row for each element that one of `selectors` selects."""
    mapper = _Mapper()
    if as_sinks:
        elements = mapper.build_union(map(mapper.map_sinks, selectors)).add_step("owners")
    else:
        elements = mapper.build_union(map(mapper.map_listing, selectors))
    return Plan(mapper.bindings, elements.add_step("rows", ()))


def map_field_values(selector: Selector, field: str) -> Plan:
    """Returns a plan that lists the values of `field` among the selected elements."""
    mapper = _Mapper()
    return Plan(mapper.bindings, mapper.map_listing(selector).add_step("spellings", field))


def _add_output_steps(rows: Chain, output: Output) -> Chain:
    if output.distinct:
        rows = rows.add_step("distinctRows")
    if output.grouped:
        rows = rows.add_step("counted")
    if count := output.count:
        rows = rows.add_step("countNotBetween" if count.negated else "countBetween", count.low, count.high)
    return rows.add_step("orderedBy", output.order) if output.order else rows


@dataclass
class _Mapper:
    bindings: Bindings = field(default_factory=Bindings)
    chains_by_selector: dict[Selector, Chain] = field(default_factory=dict)

    def map_listing(self, selector: Selector) -> Chain:
        """The selected elements; for endpoints, one for each verb and route."""
        if selector.kind != "endpoint":
            return self.map_elements(selector)
        route_filters = [condition for condition in selector.filters if condition.field in _ROUTE_FILTERS]
        handler_filters = tuple(condition for condition in selector.filters if condition not in route_filters)
        endpoints = self.map_elements(Selector("handler", handler_filters)).add_step("endpoints")
        return self._apply_filters(endpoints, "endpoint", route_filters)

    def map_elements(self, selector: Selector) -> Chain:
        """As `map_listing`, but maps an endpoint to its handler, since relations apply to handlers."""
        if selector.kind == "endpoint":
            return self.map_listing(selector).add_step("handler")
        if selector not in self.chains_by_selector:
            candidates, remaining_filters = self._choose_candidates(selector)
            self.chains_by_selector[selector] = self._apply_filters(
                candidates, selector.kind, remaining_filters
            )
        return self.chains_by_selector[selector]

    def _choose_candidates(self, selector: Selector) -> tuple[Chain, list[Filter]]:
        """Returns the smallest candidate set that needs no full scan, and the filters still to apply."""
        pool, filters = _choose_pool(selector), list(selector.filters)
        for index, condition in enumerate(filters):
            match condition:
                case Match("name", negated=False):
                    break
                case Relation(
                    "annotation" | "extends" | "calls" | "called_by" | "contains" | "or", negated=False
                ) if not _searches_flows(condition):
                    candidates = self._map_relation(condition, selector.kind).add_step("among", pool)
                    return candidates, filters[:index] + filters[index + 1 :]
        return GRAPH.add_step("elements", pool), filters

    def map_flow(self, flow: Flow) -> Chain:
        sinks = self._map_guarded_sinks(flow.sinks)
        sources = self._bind_values(self._map_sources, flow.sources)
        barriers, through = self._bind_waypoints(flow.barriers), self._bind_waypoints(flow.through)
        traces = sinks.add_step(_STEPS_BY_REPORT[flow.report].search_step, sources, barriers, through)
        if flow.report == "cleared":
            return sinks.add_step("owners").add_step(
                "without", self.bindings.bind(traces.add_step("sinkElements"))
            )
        return traces

    def map_sinks(self, selector: Selector) -> Chain:
        return self.map_elements(selector).add_step("asSinks", selector.arguments)

    def _map_guarded_sinks(self, selectors: tuple[Selector, ...]) -> Chain:
        def map_group(guards: Guards) -> Chain:
            sinks = self.build_union(self.map_sinks(sink) for sink in selectors if sink.guards == guards)
            if guards == Guards():
                return sinks
            if_true, if_false = (
                self._bind_values(self.map_sinks, calls) for calls in (guards.if_true, guards.if_false)
            )
            return sinks.add_step("guardedBy", if_true, if_false, guards.flaw)

        return self.build_union(map(map_group, dict.fromkeys(sink.guards for sink in selectors)))

    def build_union(self, chains: Iterable[Chain]) -> Chain:
        def concatenate(left: Chain, right: Chain) -> Chain:
            step_name = "concatValues" if left.type is ResultType.VALUE else "concat"
            return left.add_step(step_name, self.bindings.bind(right))

        return reduce(concatenate, chains)

    def _map_sources(self, selector: Selector) -> Chain:
        return self.map_elements(selector).add_step("asSources", selector.arguments)

    def _map_waypoints(self, selector: Selector) -> Chain:
        if selector.arguments:
            return self._map_sources(selector)
        return self.map_elements(selector).add_step("asWaypoints")

    def _bind_waypoints(self, selectors: tuple[Selector, ...]) -> Binding:
        return self._bind_values(self._map_waypoints, selectors)

    def _bind_values(
        self, map_values: Callable[[Selector], Chain], selectors: tuple[Selector, ...]
    ) -> Binding:
        return self.bindings.bind(self.build_union(map(map_values, selectors))) if selectors else NO_VALUES

    def _apply_filters(self, chain: Chain, kind: str, filters: Iterable[Filter]) -> Chain:
        for condition in sorted(filters, key=_searches_flows):
            match condition:
                case Match(name, patterns, negated):
                    chain = chain.add_step("notMatching" if negated else "matching", name, patterns)
                case Between(name, low, high, negated):
                    chain = chain.add_step("notBetween" if negated else "between", name, low, high)
                case Relation():
                    chain = self._apply_relation(chain, kind, condition)
        return chain

    def _apply_relation(self, candidates: Chain, kind: str, relation: Relation) -> Chain:
        bind, negated = self.bindings.bind, relation.negated
        match relation.field:
            case "inside":
                containers = bind(self.build_union(map(self.map_elements, relation.targets)))
                return candidates.add_step("outside" if negated else "inside", containers)
            case "value" if kind == "literal" and not negated and _has_single_operand_target(relation):
                # A literal is its own operand, so the filters can use an index.
                return self._apply_filters(candidates, kind, relation.targets[0].filters)
            case "value":
                operands = candidates.add_step("operandsAt", relation.arguments)
                matches = bind(
                    self.build_union(self._map_operands(operands, target) for target in relation.targets)
                )
                return candidates.add_step(
                    "withoutOperand" if negated else "withOperand", matches, relation.arguments
                )
            case "configured_by":
                setters = bind(self.build_union(map(self.map_elements, relation.targets)))
                related = candidates.add_step("configuredBy", setters)
            case "flows_from" | "flows_to":
                related = self._map_flow_relation(candidates, relation)
            case "or" if _searches_flows(relation):
                related = self.build_union(
                    self._narrow_candidates(candidates, target) for target in relation.targets
                )
            case _:
                related = self._map_relation(relation, kind)
        return candidates.add_step("without" if negated else "within", bind(related))

    def _narrow_candidates(self, candidates: Chain, target: Selector) -> Chain:
        """Searches flows from the candidates alone, where `map_elements` would start at every element."""
        other_filters = tuple(condition for condition in target.filters if not _searches_flows(condition))
        if other_filters:
            matches = self.bindings.bind(self.map_elements(replace(target, filters=other_filters)))
            candidates = candidates.add_step("within", matches)
        return self._apply_filters(candidates, target.kind, filter(_searches_flows, target.filters))

    def _map_operands(self, operands: Chain, target: Selector) -> Chain:
        if target.kind == OPERAND:
            return self._apply_filters(operands, OPERAND, target.filters)
        return self.map_elements(target)

    def _map_flow_relation(self, candidates: Chain, relation: Relation) -> Chain:
        if relation.field == "flows_from":
            sources = self._bind_values(self._map_sources, relation.targets)
            barriers = self._bind_waypoints(relation.barriers)
            sinks = candidates.add_step("asSinks", relation.arguments)
            return sinks.add_step("tracedFrom", sources, barriers, NO_VALUES).add_step("sinkElements")
        sources = self.bindings.bind(candidates.add_step("asSources", ()))
        barriers = self._bind_waypoints(relation.barriers)
        sinks = self._map_guarded_sinks(relation.targets)
        return sinks.add_step("tracedBackTo", sources, barriers, NO_VALUES).add_step("sourceElements")

    def _map_relation(self, relation: Relation, kind: str) -> Chain:
        """Every element that has the relation to one of its targets."""
        targets, depth = relation.targets, relation.depth
        match relation.field:
            case "calls":
                return self._map_callers(self.build_union(map(self._map_call_sites, targets)), kind, depth)
            case "called_by":
                return self._map_callees(self.build_union(map(self._map_methods, targets)), kind, depth)
            case "extends":
                return self.build_union(self._map_subtypes(target, depth) for target in targets)
        elements = self.build_union(map(self.map_elements, targets))
        inverse_step = {"annotation": "annotated", "contains": "enclosing"}.get(relation.field)
        return elements.add_step(inverse_step) if inverse_step else elements

    def _map_methods(self, selector: Selector) -> Chain:
        if selector.kind == "class":
            return self.map_elements(selector).add_step("declaredMethods")
        return self.map_elements(replace(selector, kind="caller") if selector.kind == "method" else selector)

    def _map_call_sites(self, selector: Selector) -> Chain:
        if selector.kind == "call":
            return self.map_elements(selector)
        return self._map_methods(selector).add_step("callSites")

    def _map_callers(self, call_sites: Chain, kind: str, depth: int) -> Chain:
        if kind != "call":
            callers = call_sites.add_step("callers", depth)
            return callers.add_step("declaringClass") if kind == "class" else callers
        if depth == 1:
            return call_sites
        return self.build_union(
            [call_sites, call_sites.add_step("callers", _decrement_depth(depth)).add_step("callSites")]
        )

    def _map_callees(self, methods: Chain, kind: str, depth: int) -> Chain:
        if kind != "call":
            return methods.add_step("callees", depth)
        if depth > 1:
            methods = self.build_union([methods, methods.add_step("callees", _decrement_depth(depth))])
        return methods.add_step("callsMade")

    def _map_subtypes(self, target: Selector, depth: int) -> Chain:
        """A supertype that is given by name alone may be a library type, which has no element."""
        match target.filters:
            case (Match("name", patterns, False),):
                classes = GRAPH.add_step("elements", "anyClass")
                if depth == UNBOUNDED:
                    return classes.add_step("matching", "supertype", patterns)
                direct = classes.add_step("matching", "directSupertype", patterns)
                return (
                    direct
                    if depth == 1
                    else self.build_union([direct, direct.add_step("subtypes", depth - 1)])
                )
        return self.map_elements(target).add_step("subtypes", depth)


def _searches_flows(condition: Filter) -> bool:
    match condition:
        case Relation("flows_from" | "flows_to"):
            return True
        case Relation("or", targets):
            return any(_searches_flows(inner) for target in targets for inner in target.filters)
    return False


def _has_single_operand_target(relation: Relation) -> bool:
    return [target.kind for target in relation.targets] == [OPERAND]


def _decrement_depth(depth: int) -> int:
    return depth if depth == UNBOUNDED else depth - 1


def _choose_pool(selector: Selector) -> str:
    """Initialisers are candidates for `calls`, and anonymous classes for the modifier `anonymous`."""
    for condition in selector.filters:
        match selector.kind, condition:
            case "method", Relation("calls", negated=False):
                return "caller"
            case "class", Match("modifiers", patterns, negated=False) if "anonymous" in patterns:
                return "anyClass"
    return selector.kind
