"""Parses selectors: a kind and its filters, with presets and `$id` references expanded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lessmore_ir.errors import QueryError, UnsupportedFeatureError, describe_unknown_value
from lessmore_ir.languages import get_language
from lessmore_ir.syntax import normalization, support
from lessmore_ir.syntax.fields import COMBINATIONS, FILTERS, FLOW_ROLES, SELECTOR_FIELDS, FieldType
from lessmore_ir.syntax.kinds import KIND_NAMES, KINDS
from lessmore_ir.syntax.normalization import coerce_to_list
from lessmore_ir.syntax.query import UNBOUNDED, Filter, Guards, Match, Relation, Selector, merge_alternatives

type RawObject = Mapping[str, object]
type ParseSelector = Callable[[RawObject, str, str], Iterable[Selector]]
"""Takes a selector, its role in a flow, and its location for error messages."""

MAX_SELECTORS = 500
MAX_NESTING = 12
OPERAND = "operand"
"""The kind of a `value` target that has no `kind`: its filters test the operand, whatever its kind."""

_KIND_ALIASES = KIND_NAMES | {"local": "variable", "identifier": "reference", "function": "method"}
_FIELD_ALIASES = {
    "modifier": "modifiers",
    "annotations": "annotation",
    "lineNumber": "line",
    "return_type": "type",
    "implements": "extends",
}
_STATEMENT_NAMES = {
    *("if", "else", "for", "while", "do", "loop"),
    *("switch", "case", "default", "try", "finally", "synchronized"),
}
_FLOW_RELATIONS = ("flows_from", "flows_to")
_TRANSITIVE_RELATIONS = ("calls", "called_by", "extends")
# The kinds that a relation's target can have. The first is the default.
_TARGET_KINDS = {
    "annotation": ("annotation",),
    "extends": ("class",),
    "calls": ("call", "method", "endpoint", "class"),
    "called_by": ("method", "endpoint", "class"),
    "configured_by": ("call",),
}


@dataclass(frozen=True)
class Preset:
    title: str
    cwe: int | None = None
    sources: tuple[Selector, ...] = ()
    sinks: tuple[Selector, ...] = ()
    sanitisers: tuple[Selector, ...] = ()
    severity: str = "high"
    description: str = ""
    needs_flow: bool = True
    """If false, each element that a sink selects is a finding."""
    extra_inputs: Sequence[str] = ()
    """The presets whose sources a scan adds for this one's sinks."""
    guards: Guards = field(default_factory=Guards)

    def get_selectors(self, role: str) -> tuple[Selector, ...]:
        match role:
            case "source" | "flows_from":
                return self.sources
            case "barrier" | "through":
                return self.sanitisers
            case _:
                return tuple(sink.with_guards(self.guards) for sink in self.sinks) or self.sources


def normalize_fields(raw_object: RawObject) -> dict[str, object]:
    """Resolves aliases, and drops the empty fields that hosts and constrained decoders send."""
    return {
        _FIELD_ALIASES.get(name, name): value
        for name, value in raw_object.items()
        if value not in (None, [], {}) and (value != "" or name == "value")
    }


def parse_guard(raw_selector: RawObject, location: str, parse_selector: ParseSelector) -> Guards:
    """Parses a call selector with an optional `safe_when`. `argument` picks the operands, as in a sink."""
    fields = {"kind": "call", **raw_selector}
    if not isinstance(safe_when := fields.pop("safe_when", True), bool):
        raise QueryError(_join_path(location, "safe_when"), f"must be true or false, not {safe_when!r}.")
    calls = tuple(parse_selector(fields, "sink", location))
    if any(selector.kind != "call" for selector in calls):
        raise QueryError(_join_path(location, "kind"), "must be call for a guard.")
    return Guards(if_true=calls) if safe_when else Guards(if_false=calls)


def is_relation_barrier(name: str, fields: RawObject) -> bool:
    return name == "barrier" and not fields.keys().isdisjoint(_FLOW_RELATIONS)


@dataclass
class SelectorParser:
    """`role` parameters are the name of the field that holds a value, and `location` is its path."""

    presets: Mapping[str, Preset]
    definitions: Mapping[str, RawObject] = field(default_factory=dict)
    language: str | None = None
    """If set, whatever this language does not support raises `UnsupportedFeatureError`."""
    other_preset_names: Collection[str] = ()
    """Names that are unsupported, and not unknown, if they are missing from `presets`."""
    used_definitions: set[str] = field(default_factory=set)
    used_presets: set[str] = field(default_factory=set)
    selector_count: int = 0

    def parse_alternatives(
        self, value: object, role: str, location: str, kind: str | None = None
    ) -> tuple[Selector, ...]:
        """Parses a name, a reference, a selector, or a list of these."""
        return merge_alternatives(
            *self.parse_target(item, role, location, kind) for item in coerce_to_list(value)
        )

    def collect_sanitisers(self, sinks: object) -> tuple[Selector, ...]:
        """Returns the sanitisers of the presets that `sinks` names."""
        raw_sinks = (self._expand_shorthand(item, "sink", "sink") for item in coerce_to_list(sinks))
        names = (*coerce_to_list(raw_sink.get("preset", [])) for raw_sink in raw_sinks)
        return merge_alternatives(*self._get_preset(name, "sink").sanitisers for name in names)

    def parse_guards(self, value: object, location: str) -> Guards:
        """Parses calls that validate their arguments, and at most one preset, whose guards are added."""
        guards = Guards()
        for item in coerce_to_list(value):
            fields = self._expand_shorthand(item, "guard", location)
            if "preset" not in fields:
                guards |= parse_guard(fields, location, self.parse_alternatives)
            elif guards.flaw or len(fields) > 1:
                raise QueryError(location, "takes at most one preset, without filters beside it.")
            else:
                guards |= self._get_preset(fields["preset"], location).guards
        return guards

    def parse_selector(self, kind: str, fields: RawObject, location: str, role: str = "") -> Selector:
        self.selector_count += 1
        if self.selector_count > MAX_SELECTORS or location.count(".") > MAX_NESTING:
            raise QueryError(
                location,
                f"a query holds at most {MAX_SELECTORS} selectors, nested {MAX_NESTING} deep, "
                "and no definition may refer to itself.",
            )
        _check_fields(kind, fields, location, role)
        if self.language:
            _check_language_support(self.language, kind, fields, location)
        arguments: tuple[str, ...] = ()
        if "argument" in fields:
            arguments = normalization.parse_positions(
                fields["argument"], kind, _join_path(location, "argument")
            )
        filters = [
            *self._parse_filters(name, kind, fields, arguments, location)
            for name in fields
            if name in FILTERS
        ]
        if "preset" in fields:
            filters.append(
                Relation("or", self._expand_presets({"preset": fields["preset"]}, "", location, kind))
            )
        if arguments and kind in ("parameter", "annotation"):
            filters.append(Match("argument", arguments))
        is_flow_call = kind == "call" and role in (*FLOW_ROLES, *_FLOW_RELATIONS)
        return Selector(kind, arguments=arguments if is_flow_call else ()).with_filters(*filters)

    def _parse_filters(
        self, name: str, kind: str, fields: RawObject, arguments: tuple[str, ...], parent_location: str
    ) -> Iterator[Filter]:
        value, location = fields[name], _join_path(parent_location, name)
        match FILTERS[name].type:
            case FieldType.NAMES:
                yield from normalization.parse_name_filters(name, value, kind, location)
            case FieldType.MODIFIERS:
                yield from normalization.parse_modifiers(value, location)
            case FieldType.RANGE:
                yield normalization.parse_range(name, value, location)
            case _ if name in COMBINATIONS:
                yield from self._parse_combination(name, value, kind, location)
            case _:
                relation = Relation(name, (), arguments=arguments if name in ("value", "flows_from") else ())
                yield from self._parse_relations(
                    self._qualify_relation(relation, fields, parent_location), value, location
                )

    def _qualify_relation(self, relation: Relation, fields: RawObject, location: str) -> Relation:
        """Applies the `depth` or `barrier` of the selector that holds `relation`."""
        if relation.field in _TRANSITIVE_RELATIONS:
            depth = fields.get("depth", UNBOUNDED if relation.field == "extends" else 1)
            return replace(relation, depth=normalization.parse_depth(depth, _join_path(location, "depth")))
        if relation.field in _FLOW_RELATIONS and "barrier" in fields:
            barriers = self.parse_alternatives(fields["barrier"], "barrier", _join_path(location, "barrier"))
            return replace(relation, barriers=barriers)
        return relation

    def _parse_relations(self, relation: Relation, value: object, location: str) -> Iterator[Relation]:
        groups: dict[bool, list[object]] = {}
        for item in coerce_to_list(value):
            target, negated = normalization.split_negation(item) if isinstance(item, str) else (item, False)
            groups.setdefault(negated, []).append(target)
        for negated, items in groups.items():
            targets = self.parse_alternatives(items, relation.field, location)
            sanitisers = self.collect_sanitisers(items) if relation.field == "flows_to" else ()
            yield replace(relation, targets=targets, negated=negated, barriers=relation.barriers + sanitisers)

    def _parse_combination(self, name: str, value: object, kind: str, location: str) -> Iterator[Filter]:
        operands = [self.parse_alternatives([item], name, location, kind) for item in coerce_to_list(value)]
        for targets in operands if name == "and" else [merge_alternatives(*operand for operand in operands)]:
            match targets:
                case [Selector(filters=filters)] if name != "not":
                    yield from filters
                case [Selector(filters=[condition])]:
                    yield replace(condition, negated=not condition.negated)
                case _:
                    yield Relation("or", targets, negated=name == "not")

    def parse_target(
        self, item: object, role: str, location: str, inherited_kind: str | None
    ) -> tuple[Selector, ...]:
        fields = self._expand_shorthand(item, role, location)
        if role == "value" and fields.keys() <= {"value", "type", "name", "code"}:
            filters = (
                *normalization.parse_name_filters(name, value, OPERAND, location)
                for name, value in fields.items()
            )
            return (Selector(OPERAND).with_filters(*filters),)
        raw_kind = fields.pop("kind", None) or fields.pop("query_type", None)
        kind = _parse_kind(raw_kind, _join_path(location, "kind")) if raw_kind else inherited_kind
        if "preset" in fields:
            return self._expand_presets(fields, role, location, kind)
        allowed_kinds = (inherited_kind,) if inherited_kind else _TARGET_KINDS.get(role, tuple(KINDS))
        if kind is None and role == "inside" and not isinstance(item, Mapping):
            return tuple(self.parse_selector(scope, fields, location) for scope in ("class", "method"))
        if kind is None and role not in _TARGET_KINDS:
            raise QueryError(location, f"needs a `kind` ({', '.join(KINDS)}) or a `preset`.")
        if kind and kind not in allowed_kinds:
            raise QueryError(
                _join_path(location, "kind"), f"must be {' or '.join(allowed_kinds)} here, not {kind}."
            )
        return (self.parse_selector(kind or _infer_kind(allowed_kinds, fields), fields, location, role),)

    def _expand_shorthand(self, item: object, role: str, location: str) -> dict[str, object]:
        """Returns the selector object that a bare name or a `$id` reference abbreviates."""
        if isinstance(item, Mapping):
            return normalize_fields(item)
        name = normalization.coerce_to_string(item, location)
        if name.startswith("$") and name[1:] in self.definitions:
            self.used_definitions.add(name[1:])
            return normalize_fields(self.definitions[name[1:]])
        if role == "value":
            return {"value": name}
        if name.startswith("$") and self.definitions:
            references = (f"${identifier}" for identifier in self.definitions)
            raise QueryError(location, describe_unknown_value("definition", name, references))
        return self._expand_name(name, role)

    def _expand_name(self, name: str, role: str) -> dict[str, object]:
        if role in _TARGET_KINDS or role in COMBINATIONS:
            return {"name": name}
        if role not in ("inside", "contains"):
            is_preset = name in self.presets or self._is_unsupported_preset(name)
            return {"preset": name} if is_preset else {"kind": "call", "name": name}
        if name in _STATEMENT_NAMES:
            return {"kind": "statement", "name": name}
        if name in KINDS:
            return {"kind": name}
        return {"name": name} if role == "inside" else {"kind": "call", "name": name}

    def _is_unsupported_preset(self, name: str) -> bool:
        return self.language is not None and name in get_language(self.language).unsupported_presets

    def _get_preset(self, value: object, parent_location: str) -> Preset:
        name, location = str(value), _join_path(parent_location, "preset")
        if name in self.presets:
            self.used_presets.add(name)
            return self.presets[name]
        if name in self.other_preset_names or self._is_unsupported_preset(name):
            title = get_language(self.language).title if self.language else "this language"
            raise UnsupportedFeatureError(
                location,
                f"the preset `{name}` is not supported for {title}. Valid: {', '.join(self.presets)}.",
            )
        raise QueryError(location, describe_unknown_value("preset", value, self.presets))

    def _expand_presets(
        self, raw_selector: RawObject, role: str, location: str, kind: str | None
    ) -> tuple[Selector, ...]:
        """Returns the presets' selectors, each narrowed by the other filters of `raw_selector`."""
        fields = dict(raw_selector)
        names = coerce_to_list(fields.pop("preset"))
        selectors = [*self._get_preset(name, location).get_selectors(role) for name in names]
        selectors = [selector for selector in selectors if kind in (None, selector.kind)]
        if not selectors:
            expected = KINDS[kind].query_type if kind else f"selectors that can be a {role}"
            raise QueryError(
                _join_path(location, "preset"), f"{', '.join(map(str, names))} holds no {expected}."
            )
        if not fields:
            return tuple(selectors)
        restrictions = {
            kind: self.parse_selector(kind, fields, location, role)
            for kind in sorted({selector.kind for selector in selectors})
        }
        return tuple(_restrict_selector(selector, restrictions[selector.kind]) for selector in selectors)


def _restrict_selector(selector: Selector, restriction: Selector) -> Selector:
    return replace(selector, arguments=restriction.arguments or selector.arguments).with_filters(
        *restriction.filters
    )


def _check_fields(kind: str, fields: RawObject, location: str, role: str) -> None:
    for name in fields:
        if is_relation_barrier(name, fields) or (
            name in SELECTOR_FIELDS and kind in SELECTOR_FIELDS[name].kinds
        ):
            continue
        valid_names = [candidate.name for candidate in SELECTOR_FIELDS.values() if kind in candidate.kinds]
        if name not in SELECTOR_FIELDS:
            raise QueryError(location, describe_unknown_value("field", name, valid_names))
        kinds = sorted(SELECTOR_FIELDS[name].kinds)
        raise QueryError(
            _join_path(location, name),
            f"does not apply to {KINDS[kind].query_type}, only to kind {', '.join(kinds)}. "
            f'Put it in a selector, as in "inside" or "contains": {{"kind": ..., "{name}": ...}}. '
            f"Valid here: {', '.join(valid_names)}.",
        )
    if "depth" in fields and fields.keys().isdisjoint(_TRANSITIVE_RELATIONS):
        raise QueryError(_join_path(location, "depth"), "needs `calls`, `called_by` or `extends` beside it.")
    is_argument_used = role in (*FLOW_ROLES, *_FLOW_RELATIONS) or fields.keys() & {"value", "flows_from"}
    if "argument" in fields and kind in ("call", "operation") and not is_argument_used:
        raise QueryError(
            _join_path(location, "argument"),
            "needs `value` or `flows_from` beside it. For the number of arguments, use `arity`.",
        )


def _check_language_support(language: str, kind: str, fields: RawObject, location: str) -> None:
    support.check_kind(language, kind, location or "query_type")
    for name in fields:
        support.check_filter(language, kind, name, _join_path(location, name))
    modifiers_location, name_location = _join_path(location, "modifiers"), _join_path(location, "name")
    modifier_filters = normalization.parse_modifiers(fields.get("modifiers", []), modifiers_location)
    for modifier in (*condition.patterns for condition in modifier_filters):
        support.check_modifier(language, kind, modifier, modifiers_location)
    if kind in ("statement", "condition"):
        name_filters = normalization.parse_name_filters("name", fields.get("name", []), kind, name_location)
        for name in (*condition.patterns for condition in name_filters):
            support.check_statement(language, kind, name, name_location)


def _parse_kind(value: object, location: str) -> str:
    if str(value) not in _KIND_ALIASES:
        raise QueryError(location, describe_unknown_value("kind", value, KINDS))
    return _KIND_ALIASES[str(value)]


def _infer_kind(allowed_kinds: tuple[str, ...], fields: RawObject) -> str:
    """In `calls`, a scope filter or a declaration filter applies to the callee, not to the call."""
    has_only_call_filters = fields.keys() <= {
        "name",
        "receiver",
        "arity",
        "value",
        "argument",
        "type",
        "code",
    }
    selects_callee = allowed_kinds[0] == "call" and not has_only_call_filters and "receiver" not in fields
    return "method" if selects_callee else allowed_kinds[0]


def _join_path(location: str, name: str) -> str:
    return f"{location}.{name}" if location else name
