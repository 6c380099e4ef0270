"""Parses a query from the command line: JSON, a file or a query type, and one flag per field."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from lessmore_client.errors import UserError
from lessmore_ir.errors import describe_unknown_value
from lessmore_ir.syntax import normalization
from lessmore_ir.syntax.fields import FLOW_FIELDS, OUTPUT_FIELDS, SELECTOR_FIELDS, FieldType
from lessmore_ir.syntax.kinds import DATA_FLOW, QUERY_TYPES
from lessmore_ir.text import decode_text

_FIELD_GROUPS = {"flows": FLOW_FIELDS, "filters": SELECTOR_FIELDS, "output": OUTPUT_FIELDS}
_SCALAR_TYPES = (FieldType.RANGE, FieldType.DEPTH, FieldType.WORD)


def add_query_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="?",
        metavar="QUERY",
        help=f"JSON, a file of JSON (- for standard input), or a query type: {', '.join(QUERY_TYPES)}",
    )
    for title, fields in _FIELD_GROUPS.items():
        group = parser.add_argument_group(title)
        for field in fields.values():
            flag = f"--{field.name.replace('_', '-')}"
            if field.type is FieldType.FLAG:
                group.add_argument(flag, action="store_const", const=True, help=field.description)
            else:
                action = "store" if field.type in _SCALAR_TYPES else "append"
                group.add_argument(flag, action=action, metavar=field.type.name, help=field.description)


def read_query(arguments: argparse.Namespace) -> dict[str, Any] | None:
    """Returns the query in `arguments`, if any. A flag overrides the field of the same name."""
    values = {name: getattr(arguments, name) for fields in _FIELD_GROUPS.values() for name in fields}
    flags = {name: _parse_flag_value(value) for name, value in values.items() if value is not None}
    if arguments.query is not None:
        return _parse_query_argument(arguments.query) | flags
    if flags.keys() & FLOW_FIELDS.keys():
        return {"query_type": DATA_FLOW} | flags
    if flags:
        raise UserError(f"Missing argument QUERY after DIR. Expected one of: {', '.join(QUERY_TYPES)}.")
    return None


def _parse_flag_value(value: object) -> object:
    """A value may be JSON, such as a selector. A repeated flag yields a list."""
    if not isinstance(value, list):
        return value
    items = [item for text in value for item in normalization.coerce_to_list(text)]
    return items[0] if len(items) == 1 else items


def _parse_query_argument(query: str) -> dict[str, Any]:
    if query in QUERY_TYPES:
        return {"query_type": query}
    if query.lstrip().startswith(("{", "[")):
        return _parse_json_object(query, "The query")
    if query == "-":
        return _parse_json_object(decode_text(sys.stdin.buffer.read()), "Standard input")
    if not Path(query).exists():
        raise UserError(f"No such file, and an {describe_unknown_value('query type', query, QUERY_TYPES)}")
    return _parse_json_object(decode_text(Path(query).read_bytes()), query)


def _parse_json_object(text: str, origin: str) -> dict[str, Any]:
    try:
        query = json.loads(text)
    except ValueError as error:
        raise UserError(f"{origin} is not valid JSON: {error}.") from error
    if not isinstance(query, dict):
        raise UserError(f'{origin} must be one JSON object, such as {{"query_type": "methods"}}.')
    if "queries" in query:
        raise UserError(f"{origin} contains saved queries. Run them with `lessmore scan DIR --queries FILE`.")
    return query
