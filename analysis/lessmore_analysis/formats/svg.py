"""Renders a figure as a standalone SVG image."""

from lessmore_analysis.document import Figure
from lessmore_analysis.formats.templating import ENVIRONMENT


def render_svg(figure: Figure) -> str:
    return ENVIRONMENT.get_template("figure.svg.jinja").render(figure=figure)
