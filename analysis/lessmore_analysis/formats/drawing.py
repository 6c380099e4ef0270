"""What the formats share to draw a mark: its colour, and its rendering in block characters."""

from lessmore_analysis.document import Figure, Mark
from lessmore_analysis.statistics import Estimate, FiveNumberSummary

# From Okabe and Ito's colour-blind-safe palette.
_COLOURS = {"A1": "#0072b2", "A2": "#009e73", "A2c": "#56b4e9", "A3": "#d55e00"}


def get_colour(mark: Mark) -> str:
    return _COLOURS.get(mark.architecture, "#cc79a7")


def draw_with_characters(mark: Mark, figure: Figure, width: int) -> str:
    def to_column(value: float) -> int:
        return round(figure.scale(value) * width)

    if not isinstance(mark.data, FiveNumberSummary):
        length = to_column(mark.data.value if isinstance(mark.data, Estimate) else mark.data)
        return (("▒" if mark.is_secondary else "█") * length).ljust(width, "·")
    minimum, lower, median, upper, maximum = (min(to_column(value), width - 1) for value in mark.data)
    box = "▒" * (median - lower) + "█" + "▒" * (upper - median)
    return ("·" * minimum + "─" * (lower - minimum) + box + "─" * (maximum - upper)).ljust(width, "·")
