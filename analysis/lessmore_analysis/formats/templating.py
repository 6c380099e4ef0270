"""The Jinja environment of the HTML and SVG templates. It escapes every value."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from lessmore_analysis.document import Figure, get_text
from lessmore_analysis.formats.drawing import get_colour
from lessmore_analysis.statistics import Estimate, FiveNumberSummary

ENVIRONMENT = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
ENVIRONMENT.filters |= {"text": get_text, "colour": get_colour}
ENVIRONMENT.tests |= {
    "figure": lambda value: isinstance(value, Figure),
    "estimate": lambda value: isinstance(value, Estimate),
    "summary": lambda value: isinstance(value, FiveNumberSummary),
}
