"""The table of CPGQL steps.

Each fragment is used twice: joined with others it is the CPGQL that users see, and wrapped in a function
it is Scala that is compiled once. The steps are implemented in the engine's `lessmore.query`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class ResultType(StrEnum):
    """The element type of a step's input or output, by its Scala name."""

    GRAPH = "Cpg"
    ELEMENT = "Element"
    VALUE = "Value"
    TRACE = "Trace"
    ROW = "Row"
    TEXT = "String"


class ArgumentType(StrEnum):
    """The type of a step's argument, by the name of the Scala method that reads it."""

    TEXT = "text"
    TEXTS = "texts"
    NUMBER = "number"
    ELEMENTS = "elements"
    VALUES = "values"


@dataclass(frozen=True)
class Step:
    name: str
    input: ResultType
    output: ResultType
    argument_types: tuple[ArgumentType, ...]
    method: str

    def format_call(self, arguments: Iterable[str]) -> str:
        """Returns the step's Scala fragment. An empty varargs list is omitted."""
        return (
            f".{self.method}({', '.join(filter(None, arguments))})"
            if self.argument_types
            else f".{self.method}"
        )


def _define_steps(
    input: ResultType, output: ResultType, **signatures: tuple[ArgumentType, ...]
) -> list[Step]:
    return [
        Step(name, input, output, argument_types, method=name) for name, argument_types in signatures.items()
    ]


_PATTERNS = (ArgumentType.TEXT, ArgumentType.TEXTS)
_RANGE = (ArgumentType.TEXT, ArgumentType.NUMBER, ArgumentType.NUMBER)
_FLOW_ARGUMENTS = (ArgumentType.VALUES, ArgumentType.VALUES, ArgumentType.VALUES)

STEPS = {
    step.name: step
    for step in (
        *_define_steps(ResultType.GRAPH, ResultType.ELEMENT, elements=(ArgumentType.TEXT,)),
        *_define_steps(
            ResultType.ELEMENT,
            ResultType.ELEMENT,
            matching=_PATTERNS,
            notMatching=_PATTERNS,
            between=_RANGE,
            notBetween=_RANGE,
            within=(ArgumentType.ELEMENTS,),
            without=(ArgumentType.ELEMENTS,),
            concat=(ArgumentType.ELEMENTS,),
            among=(ArgumentType.TEXT,),
            inside=(ArgumentType.ELEMENTS,),
            outside=(ArgumentType.ELEMENTS,),
            withOperand=(ArgumentType.ELEMENTS, ArgumentType.TEXTS),
            withoutOperand=(ArgumentType.ELEMENTS, ArgumentType.TEXTS),
            configuredBy=(ArgumentType.ELEMENTS,),
            enclosing=(),
            annotated=(),
            operandsAt=(ArgumentType.TEXTS,),
            subtypes=(ArgumentType.NUMBER,),
            declaredMethods=(),
            declaringClass=(),
            callSites=(),
            callsMade=(),
            callers=(ArgumentType.NUMBER,),
            callees=(ArgumentType.NUMBER,),
            endpoints=(),
            handler=(),
        ),
        *_define_steps(
            ResultType.ELEMENT,
            ResultType.VALUE,
            asSources=(ArgumentType.TEXTS,),
            asSinks=(ArgumentType.TEXTS,),
            asWaypoints=(),
        ),
        Step("concatValues", ResultType.VALUE, ResultType.VALUE, (ArgumentType.VALUES,), method="concat"),
        *_define_steps(
            ResultType.VALUE,
            ResultType.VALUE,
            guardedBy=(ArgumentType.VALUES, ArgumentType.VALUES, ArgumentType.TEXT),
        ),
        *_define_steps(ResultType.VALUE, ResultType.ELEMENT, owners=()),
        *_define_steps(
            ResultType.VALUE,
            ResultType.TRACE,
            tracedFrom=_FLOW_ARGUMENTS,
            tracedBackTo=_FLOW_ARGUMENTS,
            tracedFromEach=_FLOW_ARGUMENTS,
        ),
        *_define_steps(ResultType.TRACE, ResultType.ELEMENT, sourceElements=(), sinkElements=()),
        *_define_steps(ResultType.ELEMENT, ResultType.ROW, rows=(ArgumentType.TEXTS,)),
        *_define_steps(
            ResultType.TRACE, ResultType.ROW, flowRows=(ArgumentType.TEXTS,), sourceRows=(ArgumentType.TEXTS,)
        ),
        *_define_steps(ResultType.ELEMENT, ResultType.TEXT, spellings=(ArgumentType.TEXT,)),
        *_define_steps(
            ResultType.ROW,
            ResultType.ROW,
            distinctRows=(),
            counted=(),
            countBetween=(ArgumentType.NUMBER, ArgumentType.NUMBER),
            countNotBetween=(ArgumentType.NUMBER, ArgumentType.NUMBER),
            orderedBy=(ArgumentType.TEXTS,),
        ),
    )
}
