"""The syntax tree of a generated program. Each node renders itself as Java, and interprets itself.

`variables` maps the names in one call of a method to their values. Names are unique within a program.
"""

from dataclasses import dataclass
from functools import partial
from textwrap import indent

from tests.support.generated_programs.operations import Operation
from tests.support.generated_programs.runtime import BreakSignal, ContinueSignal, ReturnSignal, ThrowSignal


@dataclass
class Variable:
    type_name: str
    name: str
    is_final: bool

    def render(self):
        return self.name

    def render_declaration(self):
        return f"{'final ' * self.is_final}{self.type_name} {self.name}"

    def interpret(self, run, variables):
        return variables[self.name]


@dataclass
class Application:
    operation: Operation
    operands: list

    def render(self):
        return self.operation.template.format(*(operand.render() for operand in self.operands))

    def interpret(self, run, variables):
        return self.operation.apply(run, *[operand.interpret(run, variables) for operand in self.operands])


@dataclass
class Conditional:
    if_true: object
    if_false: object

    def render(self):
        return f"(Io.choose() ? {self.if_true.render()} : {self.if_false.render()})"

    def interpret(self, run, variables):
        return (self.if_true if run.choose() else self.if_false).interpret(run, variables)


@dataclass
class Assignment:
    variable: Variable
    value: object
    is_declaration: bool = False

    def render(self):
        target = self.variable.render_declaration() if self.is_declaration else self.variable.name
        return f"{target} = {self.value.render()}"

    def interpret(self, run, variables):
        variables[self.variable.name] = self.value.interpret(run, variables)


@dataclass
class Block:
    statements: list

    def render(self):
        lines = (
            statement.render() + ";" * (not isinstance(statement, If | Loop | ForEach | Try)) + "\n"
            for statement in self.statements
        )
        return "{\n" + indent("".join(lines), "    ") + "}"

    def interpret(self, run, variables):
        for statement in self.statements:
            statement.interpret(run, variables)


@dataclass
class If:
    then_block: Block
    else_block: Block | None = None

    def render(self):
        else_part = f" else {self.else_block.render()}" if self.else_block else ""
        return f"if (Io.choose()) {self.then_block.render()}{else_part}"

    def interpret(self, run, variables):
        if block := self.then_block if run.choose() else self.else_block:
            block.interpret(run, variables)


def _iterate_body(body, iterations, run, variables):
    for _ in iterations:
        try:
            body.interpret(run, variables)
        except ContinueSignal:
            continue
        except BreakSignal:
            break


@dataclass
class Loop:
    body: Block

    def render(self):
        return f"while (Io.choose()) {self.body.render()}"

    def interpret(self, run, variables):
        _iterate_body(self.body, iter(run.choose, False), run, variables)


@dataclass
class ForEach:
    """Iterates over a copy, so that the body may change the list."""

    variable: Variable
    elements: object
    body: Block

    def render(self):
        header = f"{self.variable.render_declaration()} : List.copyOf({self.elements.render()})"
        return f"for ({header}) {self.body.render()}"

    def interpret(self, run, variables):
        elements = list(self.elements.interpret(run, variables))
        iterations = (variables.update({self.variable.name: element}) for element in elements)
        _iterate_body(self.body, iterations, run, variables)


@dataclass
class LoopJump:
    keyword: str

    def render(self):
        return self.keyword

    def interpret(self, run, variables):
        raise BreakSignal if self.keyword == "break" else ContinueSignal


@dataclass
class Return:
    value: object | None

    def render(self):
        return f"return {self.value.render()}" if self.value else "return"

    def interpret(self, run, variables):
        raise ReturnSignal(self.value and self.value.interpret(run, variables))


@dataclass
class Throw:
    class_name: str
    message: object

    def render(self):
        return f"throw new {self.class_name}({self.message.render()})"

    def interpret(self, run, variables):
        raise ThrowSignal(self.class_name, self.message.interpret(run, variables))


@dataclass
class Try:
    body: Block
    caught_class: str
    exception: Variable
    handler: Block
    finalizer: Block | None

    def render(self):
        catch_part = f"catch ({self.caught_class} {self.exception.name}) {self.handler.render()}"
        finally_part = f" finally {self.finalizer.render()}" if self.finalizer else ""
        return f"try {self.body.render()} {catch_part}{finally_part}"

    def interpret(self, run, variables):
        finalizer = self.finalizer or Block([])
        try:
            self._interpret_body(run, variables)
        except BreakSignal, ContinueSignal, ReturnSignal, ThrowSignal:
            finalizer.interpret(run, variables)
            raise
        finalizer.interpret(run, variables)

    def _interpret_body(self, run, variables):
        try:
            self.body.interpret(run, variables)
        except ThrowSignal as thrown:
            if self.caught_class not in (thrown.class_name, "RuntimeException"):
                raise
            variables[self.exception.name] = thrown
            self.handler.interpret(run, variables)


@dataclass
class Function:
    """A lambda, or the parameters and the body of a method."""

    parameters: list[Variable]
    body: Block

    def render(self):
        return f"{self.render_parameters()} -> {self.body.render()}"

    def render_parameters(self):
        return f"({', '.join(parameter.render_declaration() for parameter in self.parameters)})"

    def interpret(self, run, variables):
        return partial(self.call, run, dict(variables))

    def call(self, run, captured_variables, *arguments):
        names = (parameter.name for parameter in self.parameters)
        try:
            self.body.interpret(run, captured_variables | dict(zip(names, arguments, strict=True)))
        except ReturnSignal as returned:
            return returned.value
        except ThrowSignal as thrown:
            thrown.leave_method()
            raise
