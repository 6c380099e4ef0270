"""Renders a report as LaTeX tables for `\\input`. A figure becomes a table of its values."""

import re

from lessmore_analysis.document import Figure, Group, Report, Table, Value, get_text

_PREAMBLE_COMMENT = r"% Requires \usepackage{amssymb,booktabs,longtable}."
_MAX_UNWRAPPED_CHARACTERS = 30
_REPLACEMENTS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # After the `\\` that ends a row, LaTeX would read `[` or `*` as an argument. The others form ligatures.
    **{character: f"{{{character}}}" for character in "[]*"},
    "--": "-{}-",
    "`": r"\textasciigrave{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "✓": r"$\checkmark$",
    "•": r"$\bullet$",
    "⊂": r"$\subset$",
    "—": "---",
}
# pdfLaTeX stops at a character that it has no glyph for, so other non-ASCII text is written as code points.
_SPECIAL_TEXT = re.compile("|".join([*map(re.escape, _REPLACEMENTS), r"[^ -~]"]))


def render_latex(report: Report) -> str:
    tables = (block if isinstance(block, Table) else _tabulate_figure(block) for block in report.blocks)
    return "\n\n".join([_PREAMBLE_COMMENT, *map(_render_table, tables)]) + "\n"


def _tabulate_figure(figure: Figure) -> Table:
    groups = [
        Group[list[Value]](group.label, [[mark.label, mark.text] for mark in group.rows], group.from_paper)
        for group in figure.groups
    ]
    return Table(figure.name, figure.title, figure.note, ["Arch.", "Value"], groups)


def _render_table(table: Table) -> str:
    title = re.sub(r"^(Table|Figure) \d+\. ", "", table.title)  # LaTeX numbers the captions.
    lines = [
        rf"\begin{{longtable}}{{{_build_column_specification(table)}}}",
        rf"\caption{{{_escape(title)}. {_escape(table.note)}}}\label{{tab:lessmore-{table.name}}}\\",
        r"\toprule",
        _render_row([*table.columns]),
        r"\endhead",
    ]
    for group in table.groups:
        label = rf"\{'textit' if group.from_paper else 'textbf'}{{{_escape(group.label)}}}"
        lines += [r"\midrule", rf"\multicolumn{{{len(table.columns)}}}{{l}}{{{label}}} \\*"]
        lines += map(_render_row, group.rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{longtable}"])


def _build_column_specification(table: Table) -> str:
    rows = [row for group in table.groups for row in group.rows]
    is_wide = [
        max(len(get_text(value)) for value in column) > _MAX_UNWRAPPED_CHARACTERS
        for column in zip(*rows, strict=True)
    ]
    return "".join(
        "r" if is_numeric else r"p{0.4\linewidth}" if needs_wrapping else "l"
        for is_numeric, needs_wrapping in zip(table.numeric_columns, is_wide, strict=True)
    )


def _render_row(values: list[Value]) -> str:
    return " & ".join(_escape(get_text(value)) for value in values) + r" \\"


def _escape(text: str) -> str:
    return _SPECIAL_TEXT.sub(
        lambda match: _REPLACEMENTS.get(match[0]) or f"{{[}}U+{ord(match[0]):04X}{{]}}",
        " ".join(text.split()),
    )
