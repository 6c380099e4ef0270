"""Parses the fields of a query that select, group and order its columns."""

from collections.abc import Mapping, Sequence

from lessmore_ir.errors import QueryError, describe_unknown_value
from lessmore_ir.syntax.kinds import COLUMNS
from lessmore_ir.syntax.normalization import coerce_to_list, coerce_to_string, parse_boolean, parse_range
from lessmore_ir.syntax.query import Output

COUNT = "count"
FLOW_COLUMNS = ("source", "path")
_COLUMN_ALIASES = {"line": "lineNumber", "filename": "file", "typeFullName": "type", "returnType": "type"}


def parse_output(fields: Mapping[str, object], default_columns: Sequence[str], has_flow_rows: bool) -> Output:
    """If `has_flow_rows` is true, each row has a source, a sink and a path."""
    selected_columns, group_columns, sort_keys = (
        _parse_columns(fields.get(name, []), name, has_flow_rows)
        for name in ("output_columns", "group_by", "order_by")
    )
    sort_columns = [key.removeprefix("-") for key in sort_keys]
    grouped = bool(group_columns) or COUNT in selected_columns
    ungrouped = [
        column for column in selected_columns + sort_columns if column not in (*group_columns, COUNT)
    ]
    if group_columns and ungrouped:
        raise QueryError(
            "group_by", f"rows hold only the grouped columns and `count`. Add {ungrouped[0]!r} here."
        )
    if not grouped and (COUNT in fields or COUNT in sort_columns):
        raise QueryError(COUNT, "needs `group_by`. The number of rows is always given as `total`.")
    distinct = parse_boolean(fields.get("distinct", False), "distinct") and not grouped
    columns = [*(group_columns or selected_columns or default_columns), *sort_columns]
    if has_flow_rows and not (grouped or distinct):
        columns += FLOW_COLUMNS
    return Output(
        columns=tuple(dict.fromkeys(column for column in columns if column != COUNT)),
        distinct=distinct,
        grouped=grouped,
        count=parse_range(COUNT, fields[COUNT], COUNT) if COUNT in fields else None,
        order=tuple(sort_keys or ([f"-{COUNT}"] if grouped else [])),
    )


def _parse_columns(value: object, field: str, has_flow_rows: bool) -> list[str]:
    return [
        _parse_column(text.strip(), field, has_flow_rows)
        for item in coerce_to_list(value)
        for text in coerce_to_string(item, field).split(",")
    ]


def _parse_column(text: str, field: str, has_flow_rows: bool) -> str:
    if field == "order_by" and (text.startswith("-") or text.lower().endswith(" desc")):
        return "-" + _parse_column(
            text.removeprefix("-").split()[0] if text != "-" else "", field, has_flow_rows
        )
    qualifier, separator, name = text.rpartition(".")
    name = _COLUMN_ALIASES.get(name, name)
    if (name == COUNT and field != "group_by") or (has_flow_rows and text in FLOW_COLUMNS):
        return name
    if name not in COLUMNS:
        raise QueryError(field, describe_unknown_value("column", name, COLUMNS))
    if separator and not (has_flow_rows and qualifier in ("source", "sink")):
        raise QueryError(
            field, f"write {name!r}. Only data_flow's reports `sinks` and `pairs` have source.X and sink.X."
        )
    return qualifier + separator + name
