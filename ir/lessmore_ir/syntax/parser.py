"""Parses a whole query into its normal form."""

import json
from collections.abc import Mapping
from dataclasses import replace

from lessmore_ir.errors import QueryError, describe_unknown_value
from lessmore_ir.syntax.fields import FLOW_FIELDS, FLOW_ROLES, OUTPUT_FIELDS, REPORTS, SELECTOR_FIELDS
from lessmore_ir.syntax.kinds import DATA_FLOW, KIND_NAMES, KINDS, QUERY_TYPES
from lessmore_ir.syntax.normalization import coerce_to_list
from lessmore_ir.syntax.output import parse_output
from lessmore_ir.syntax.query import Flow, Query, Selector
from lessmore_ir.syntax.selectors import (
    Preset,
    RawObject,
    SelectorParser,
    is_relation_barrier,
    normalize_fields,
)
from lessmore_ir.syntax.support import check_column

MAX_QUERY_CHARACTERS = 100_000
DEFAULT_SOURCES = tuple(Selector(kind) for kind in ("call", "field", "literal", "parameter"))

_DEFAULT_FLOW_COLUMNS = KINDS["call"].default_columns


def parse_query(raw_query: RawObject, presets: Mapping[str, Preset], language: str | None = None) -> Query:
    """Raises `QueryError`; if `language` is given, also for whatever that language does not support."""
    if len(json.dumps(raw_query, default=str)) > MAX_QUERY_CHARACTERS:
        raise QueryError("", f"a query may be at most {MAX_QUERY_CHARACTERS:,} characters long.")
    fields = normalize_fields(raw_query)
    if not (query_type := fields.pop("query_type", None)):
        raise QueryError("query_type", f"is required: one of {', '.join(QUERY_TYPES)}.")
    if query_type != DATA_FLOW and str(query_type) not in KIND_NAMES:
        raise QueryError("query_type", describe_unknown_value("query type", query_type, QUERY_TYPES))
    output_fields = {name: fields.pop(name) for name in OUTPUT_FIELDS if name in fields}
    definitions = _parse_definitions(output_fields.get("define", []))
    parser = SelectorParser(presets, definitions, language)
    if query_type == DATA_FLOW:
        query = _parse_flow_query(fields, output_fields, parser)
    else:
        query = _parse_listing_query(KIND_NAMES[str(query_type)], fields, output_fields, parser)
    if language:
        for column in query.output.columns:
            check_column(language, column)
    if unused := sorted(definitions.keys() - parser.used_definitions):
        raise QueryError("define", f'{unused[0]!r} is never used. Refer to it as "${unused[0]}".')
    return query


def _parse_definitions(value: object) -> dict[str, RawObject]:
    definitions: dict[str, RawObject] = {}
    for item in coerce_to_list(value):
        if not isinstance(item, Mapping) or not isinstance(item.get("id"), str):
            raise QueryError(
                "define", 'takes a list such as [{"id": "db", "kind": "call", "name": "execute"}].'
            )
        if (name := item["id"].removeprefix("$")) in definitions:
            raise QueryError("define", f"{name!r} is defined twice.")
        definitions[name] = {key: field_value for key, field_value in item.items() if key != "id"}
    return definitions


def _parse_listing_query(
    kind: str, fields: RawObject, output_fields: RawObject, parser: SelectorParser
) -> Query:
    valid_names = [name for name, field in SELECTOR_FIELDS.items() if kind in field.kinds]
    for name in fields:
        if name in SELECTOR_FIELDS or is_relation_barrier(name, fields):
            continue
        if name in FLOW_FIELDS:
            raise QueryError(
                name,
                'belongs to "query_type": "data_flow". To filter by flow, use `flows_from` or `flows_to`.',
            )
        raise QueryError("", describe_unknown_value("field", name, [*valid_names, *OUTPUT_FIELDS]))
    output = parse_output(output_fields, KINDS[kind].default_columns, has_flow_rows=False)
    return Query(parser.parse_selector(kind, fields, ""), output)


def _parse_flow_query(fields: RawObject, output_fields: RawObject, parser: SelectorParser) -> Query:
    for name in fields:
        if name in SELECTOR_FIELDS:
            raise QueryError(name, "in a data_flow query, filters go inside `source` or `sink`.")
        if name not in FLOW_FIELDS:
            raise QueryError("", describe_unknown_value("field", name, [*FLOW_FIELDS, *OUTPUT_FIELDS]))
    if "sink" not in fields:
        raise QueryError("sink", 'is required, for example {"kind": "call", "name": "execute"}.')
    if (report := str(fields.get("report", "sinks"))) not in REPORTS:
        raise QueryError("report", describe_unknown_value("report", report, REPORTS))
    sources, sinks, barriers, through = (
        parser.parse_alternatives(fields.get(role, []), role, role) for role in FLOW_ROLES
    )
    barriers += tuple(
        selector for selector in parser.collect_sanitisers(fields["sink"]) if selector not in barriers
    )
    guards = parser.parse_guards(fields.get("guard", []), "guard")
    sinks = tuple(sink.with_guards(guards) for sink in sinks)
    flow = Flow(sources or DEFAULT_SOURCES, sinks, barriers, through, report)
    default_columns = ("kind", *_DEFAULT_FLOW_COLUMNS) if report == "sources" else _DEFAULT_FLOW_COLUMNS
    output = parse_output(output_fields, default_columns, has_flow_rows=report in ("sinks", "pairs"))
    # With one row for each sink, a source column would silently omit all but one of its sources.
    if any(column.startswith("source.") for column in output.columns):
        flow = replace(flow, report="pairs")
    return Query(flow, output)
