"""Plans: named bindings, then one chain of steps. Types are checked here, as the JVM has erased them."""

import json
from dataclasses import dataclass, field
from typing import Any

from lessmore_ir.planner.steps import STEPS, ArgumentType, ResultType


@dataclass(frozen=True)
class Binding:
    """The results of a chain, stored as a set."""

    name: str
    type: ResultType


NO_VALUES = Binding("Set.empty", ResultType.VALUE)


@dataclass(frozen=True)
class Chain:
    type: ResultType
    steps: tuple[tuple[str, tuple[Argument, ...]], ...] = ()

    def add_step(self, name: str, *arguments: Argument) -> Chain:
        step = STEPS[name]
        if step.input != self.type or step.argument_types != tuple(map(_get_argument_type, arguments)):
            raise TypeError(f"{name}{arguments} cannot follow {self.type}")
        return Chain(step.output, (*self.steps, (name, arguments)))


Argument = str | int | tuple[str, ...] | Binding

GRAPH = Chain(ResultType.GRAPH)


def _get_argument_type(argument: Argument) -> ArgumentType:
    match argument:
        case str():
            return ArgumentType.TEXT
        case int():
            return ArgumentType.NUMBER
        case tuple():
            return ArgumentType.TEXTS
        case Binding(type=result_type):
            return {ResultType.ELEMENT: ArgumentType.ELEMENTS, ResultType.VALUE: ArgumentType.VALUES}[
                result_type
            ]


@dataclass
class Bindings:
    """Names chains in the order of their first use. A chain that is used twice runs once."""

    by_chain: dict[Chain, Binding] = field(default_factory=dict)

    def bind(self, chain: Chain) -> Binding:
        return self.by_chain.setdefault(chain, Binding(f"s{len(self.by_chain) + 1}", chain.type))


@dataclass(frozen=True)
class Plan:
    bindings: Bindings
    result: Chain

    @property
    def cpgql(self) -> str:
        lines = [
            f"val {binding.name} = {_format_chain(chain)}.toSet"
            for chain, binding in self.bindings.by_chain.items()
        ]
        return "\n".join([*lines, f"{_format_chain(self.result)}.l"])

    @property
    def json(self) -> dict[str, Any]:
        """The form in which the query JVM runs the plan on its precompiled steps."""
        bindings = [
            [binding.name, _serialize_chain(chain)] for chain, binding in self.bindings.by_chain.items()
        ]
        return {"bindings": bindings, "result": _serialize_chain(self.result)}


def _format_chain(chain: Chain) -> str:
    steps = (STEPS[name].format_call(map(_format_argument, arguments)) for name, arguments in chain.steps)
    return "cpg" + "".join(steps)


def _format_argument(argument: Argument) -> str:
    match argument:
        case str():
            # JSON's ASCII escapes are all valid in Scala, and leave nothing that could end the literal.
            return json.dumps(argument)
        case int():
            return str(argument)
        case tuple():
            return ", ".join(map(_format_argument, argument))
        case Binding(name):
            return name


def _serialize_chain(chain: Chain) -> list[Any]:
    return [
        [name, *(argument.name if isinstance(argument, Binding) else argument for argument in arguments)]
        for name, arguments in chain.steps
    ]
