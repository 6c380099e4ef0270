"""Renders a report as one HTML page, with no scripts and no external resources."""

from lessmore_analysis.document import Report
from lessmore_analysis.formats.templating import ENVIRONMENT


def render_html(report: Report) -> str:
    return ENVIRONMENT.get_template("page.html.jinja").render(report=report)
