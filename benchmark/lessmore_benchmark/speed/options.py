"""The sections that a run measures, and its sample counts."""

from collections.abc import Collection
from typing import NamedTuple

PROJECT_SECTIONS = ("import", "start", "structural", "raw", "command", "flow", "scan", "edit")
SECTIONS = (*PROJECT_SECTIONS, "help", "report")
INTERFACES = ("stdio", "http")


class Options(NamedTuple):
    sections: Collection[str] = SECTIONS
    interfaces: Collection[str] = INTERFACES
    rounds: int = 5
    """The number of timed queries of each question."""
    repeats: int = 3
    """The number of timings of each server start and program run."""
    timeout: float = 20
    """In seconds, for each of stock Joern's queries."""
    seed: int = 0
