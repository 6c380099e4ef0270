"""The inputs of an architecture."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Architecture(StrEnum):
    DIRECT = "A1"
    STRUCTURED = "A2"
    CONSTRAINED = "A2c"
    AGENTIC = "A3"


class Condition(StrEnum):
    PAPER = "paper"
    """The core profile, without notes, presets or corrections."""
    ASSISTED = "assisted"
    """The full query language, and every aid that Lessmore has."""

    @property
    def profile(self) -> Literal["core", "full"]:
        return "core" if self is Condition.PAPER else "full"


@dataclass(frozen=True)
class Question:
    text: str
    keys: tuple[str, ...] = ()
    """The columns that the answer must have. If empty, the model chooses them."""
