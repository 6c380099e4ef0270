"""Generates the Scala that dispatches a plan's steps, which is compiled once."""

from lessmore_ir.planner.steps import STEPS, ArgumentType, ResultType, Step

_BINDING_TYPES = {ArgumentType.ELEMENTS, ArgumentType.VALUES}
_TEMPLATE = """\
package lessmore.query

import io.shiftleft.codepropertygraph.generated.Cpg
import io.shiftleft.semanticcpg.language.*

private[query] object Steps:
  def apply(name: String, input: Any, arguments: Plans.Arguments)(using GraphContext): Any = name match
{cases}
"""


def generate_steps_source() -> str:
    return _TEMPLATE.format(cases="\n".join(map(_format_case, STEPS.values())))


def _format_case(step: Step) -> str:
    receiver = step.input if step.input is ResultType.GRAPH else f"Iterator[{step.input}]"
    arguments = (
        f"arguments.{argument_type}({index}){'*' if argument_type is ArgumentType.TEXTS else ''}"
        for index, argument_type in enumerate(step.argument_types)
    )
    typed_input = f"input.asInstanceOf[{receiver}]"
    # The ascription makes the compiler check the table's output type.
    call = f"({typed_input}{step.format_call(arguments)}: Iterator[{step.output}])"
    if step.method != "concat" and not _BINDING_TYPES.isdisjoint(step.argument_types):
        # Bindings are evaluated lazily, so an empty input spares the searches behind them.
        call = f"if {typed_input}.isEmpty then Iterator.empty else {call}"
    return f'    case "{step.name}" => {call}'
