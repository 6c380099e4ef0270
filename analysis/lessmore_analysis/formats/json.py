"""Renders a report as JSON, with unrounded numbers."""

import json

from lessmore_analysis.document import Figure, Mark, Number, Report, Table, Value

_VERSION = 1


def render_json(report: Report) -> str:
    sections = {block.name: _convert_block(block) for block in report.blocks}
    document = {
        "version": _VERSION,
        "title": report.title,
        "paragraphs": report.paragraphs,
        "sections": sections,
    }
    return json.dumps(document, indent=1) + "\n"


def _convert_block(block: Table | Figure) -> dict[str, object]:
    rows = [
        {"Source": group.source, "Setup": group.label, **_convert_row(row, block)}
        for group in block.groups
        for row in group.rows
    ]
    return {"title": block.title, "note": block.note, "rows": rows}


def _convert_row(row: Mark | list[Value], block: Table | Figure) -> dict[str, object]:
    if isinstance(row, Mark):
        return {
            "label": row.label,
            **(row.data._asdict() if isinstance(row.data, tuple) else {"value": row.data}),
        }
    assert isinstance(block, Table)
    values = (value.value if isinstance(value, Number) else value for value in row)
    return dict(zip(block.columns, values, strict=True))
