"""The values and the state of an interpreted program."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tests.support.flow_cases import read_solver_limit

SHARED_STEP_COST = read_solver_limit("SharedStepCost")
MAX_SHARING_COST = read_solver_limit("MaxSharingCost")
MAX_THROW_DEPTH = read_solver_limit("MaxThrowDepth")


class Text(NamedTuple):
    """A string, reduced to its mark: an upper bound on the sharing cost of the flow, or infinity if unmarked.

    The `min` of two texts is therefore their concatenation.
    """

    sharing_cost: float

    def add_cost(self, cost):
        return Text(self.sharing_cost + cost)


MARKED, UNMARKED = Text(0), Text(math.inf)


@dataclass(eq=False)
class Instance:
    class_name: str
    fields: dict


class Run:
    """One execution. `choices` are the results of `Io.choose()`."""

    def __init__(self, methods, choices: Iterator[bool]):
        self.methods, self.choices = methods, choices
        self.texts_by_sink = {}
        self.statics = {
            "text": UNMARKED,
            "box": Instance("Box", {"first": UNMARKED, "second": UNMARKED}),
            "list": [UNMARKED],
        }

    def choose(self):
        if (choice := next(self.choices, None)) is None:
            raise HaltSignal
        return choice

    def record_sink(self, sink_id, text):
        self.texts_by_sink[sink_id] = min(text, self.texts_by_sink.get(sink_id, UNMARKED))


class HaltSignal(Exception):
    """Ends a run whose choices are used up. What it has observed until then is valid."""


class BreakSignal(Exception):
    pass


class ContinueSignal(Exception):
    pass


@dataclass
class ReturnSignal(Exception):
    value: object


@dataclass
class ThrowSignal(Exception):
    class_name: str
    message: Text
    depth: int = 0

    def leave_method(self):
        self.depth += 1
        if self.depth == 1:
            self.message = self.message.add_cost(SHARED_STEP_COST)
        elif self.depth > MAX_THROW_DEPTH:
            self.message = self.message.add_cost(MAX_SHARING_COST + 1)
