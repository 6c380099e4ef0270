"""Renders a report as the text of one file, or of all its files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lessmore_analysis.document import Figure, Report, Table
from lessmore_analysis.errors import ReportError
from lessmore_analysis.formats.json import render_json
from lessmore_analysis.formats.latex import render_latex
from lessmore_analysis.formats.markdown import render_markdown
from lessmore_analysis.formats.spreadsheet import render_table_csv, render_trials_csv
from lessmore_analysis.observations import Observation
lazy from lessmore_analysis.formats.html import render_html
lazy from lessmore_analysis.formats.svg import render_svg

HTML_FILE_NAME = "report.html"


def render_all_files(report: Report, trials: Sequence[Observation]) -> dict[str, str]:
    """Returns the text of each file, by file name."""
    return {
        HTML_FILE_NAME: render_html(report),
        "report.md": render_markdown(report, with_images=True),
        "report.json": render_json(report),
        "report.tex": render_latex(report),
        **{f"{block.name}.svg": render_svg(block) for block in report.blocks if isinstance(block, Figure)},
        **{f"{name}.csv": text for name, text in _render_csv_files(report, trials).items()},
    }


def render_file(
    report: Report, trials: Sequence[Observation], format_name: str, block_name: str | None
) -> str:
    if format_name == "csv":
        return _get_by_name(_render_csv_files(report, trials), block_name or "results")
    report = select_block(report, block_name)
    if format_name == "html":
        return render_html(report)
    if format_name == "markdown":
        return render_markdown(report)
    return render_json(report) if format_name == "json" else render_latex(report)


def select_block(report: Report, name: str | None) -> Report:
    """Returns the whole report if `name` is None."""
    blocks_by_name = {block.name: block for block in report.blocks}
    return replace(report, blocks=[_get_by_name(blocks_by_name, name)]) if name else report


def _render_csv_files(report: Report, trials: Sequence[Observation]) -> dict[str, str]:
    tables = {block.name: render_table_csv(block) for block in report.blocks if isinstance(block, Table)}
    return tables | {"trials": render_trials_csv(trials)}


def _get_by_name[T](items: Mapping[str, T], name: str) -> T:
    if name not in items:
        raise ReportError(f"This report has no '{name}'. It has: {', '.join(items)}.")
    return items[name]
