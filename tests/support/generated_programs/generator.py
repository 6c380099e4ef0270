"""Generates a small Java program from a seed, and observes its flows by interpreting it."""

import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from textwrap import indent

from tests.support.generated_programs import operations, syntax
from tests.support.generated_programs.operations import (
    BOX,
    BOX_LIST,
    DATA_TYPES,
    FUNCTION_SIGNATURES,
    LIST,
    STRING,
    VOID,
    Operation,
)
from tests.support.generated_programs.runtime import UNMARKED, HaltSignal, Run, ThrowSignal
from tests.support.generated_programs.syntax import Application, Assignment, Block, If, Variable

_HELPER_COUNT = 3
_RUN_COUNT = 60
_CHOICES_PER_RUN = 60
_SOURCE_PROBABILITY = 0.15

_VIRTUAL_CALL = Operation(
    STRING,
    "{}.process({})",
    [BOX, STRING],
    lambda run, box, text: run.methods[box.class_name, "process"].call(run, {"this": box}, text),
)
_GET_MESSAGE = Operation(STRING, "{}.getMessage()", ["Exception"], lambda run, thrown: thrown.message)


@dataclass(frozen=True)
class _Scope:
    variables: tuple[Variable, ...]
    calls: tuple[Operation, ...]
    """The methods that cannot lead back to this one. A call of any other is conditional, so runs end."""
    return_type: str
    nesting_depth: int = 0
    is_in_loop: bool = False
    is_in_lambda: bool = False

    def declare(self, *variables):
        return replace(self, variables=self.variables + variables)

    def find_variables(self, type_name):
        return [variable for variable in self.variables if variable.type_name == type_name]

    def has_operands(self, operation):
        """A function is always passed as a variable, and everything else can be constructed."""
        return all(name in DATA_TYPES or self.find_variables(name) for name in operation.operand_types)


class GeneratedProgram:
    def __init__(self, seed):
        self.package = f"seed{seed}"
        self._random, self._ids = random.Random(seed), count()
        self._methods, self._declarations = {}, defaultdict(list)
        self._helper_calls = [self._generate_signature(f"helper{index}") for index in range(_HELPER_COUNT)]
        for class_name in ("Box", "SwappedBox"):
            scope = _Scope((Variable(BOX, "this", is_final=True),), (), STRING, nesting_depth=1)
            self._add_method(class_name, "process", [STRING], scope, statement_count=2)
        for index, call in enumerate(self._helper_calls):
            scope = _Scope((), (_VIRTUAL_CALL, *self._helper_calls[index + 1 :]), call.result_type)
            self._add_method("Main", f"helper{index}", call.operand_types, scope, statement_count=4)
        self._add_method("Main", "run", [], _Scope((), (_VIRTUAL_CALL, *self._helper_calls), VOID), 14)

    def render(self):
        members = {name: indent("\n".join(texts), "    ") for name, texts in self._declarations.items()}
        return operations.PROGRAM_TEMPLATE % {"package": self.package, **members}

    def observe_sinks(self):
        """Maps the id of each sink that some run executed to the cheapest mark that it received."""
        texts_by_sink, choice_random = {}, random.Random(self.package)
        for _ in range(_RUN_COUNT):
            run = self.interpret([choice_random.random() < 0.45 for _ in range(_CHOICES_PER_RUN)])
            for sink_id, text in run.texts_by_sink.items():
                texts_by_sink[sink_id] = min(text, texts_by_sink.get(sink_id, UNMARKED))
        return texts_by_sink

    def interpret(self, choices):
        run = Run(self._methods, iter(choices))
        with suppress(HaltSignal, ThrowSignal):
            self._methods["Main", "run"].call(run, {})
        return run

    def _generate_signature(self, name):
        parameter_types = self._random.choices(
            [*DATA_TYPES, *FUNCTION_SIGNATURES], k=self._random.randint(1, 3)
        )
        return Operation(
            self._random.choice([STRING, *DATA_TYPES]),
            f"Main.{name}({', '.join(['{}'] * len(parameter_types))})",
            parameter_types,
            lambda run, *arguments: run.methods["Main", name].call(run, {}, *arguments),
        )

    def _add_method(self, class_name, name, parameter_types, scope, statement_count):
        function = self._generate_function(parameter_types, scope, statement_count)
        self._methods[class_name, name] = function
        header = (
            f"{'static ' * (class_name == 'Main')}{scope.return_type} {name}{function.render_parameters()}"
        )
        self._declarations[class_name].append(f"{header} {function.body.render()}")

    def _generate_function(self, parameter_types, scope, statement_count):
        parameters = [self._create_variable(type_name) for type_name in parameter_types]
        statements, scope = self._generate_statements(scope.declare(*parameters), statement_count)
        if not scope.is_in_lambda:
            data = [variable for variable in scope.variables if variable.type_name in DATA_TYPES]
            statements += [self._generate_read(variable) for variable in data]
        if scope.return_type != VOID:
            statements.append(syntax.Return(self._generate_expression(scope.return_type, scope)))
        return syntax.Function(parameters, Block(statements))

    def _generate_lambda(self, type_name, scope):
        """It captures no function, since each nested capture would lengthen the access paths."""
        parameter_types, return_type = FUNCTION_SIGNATURES[type_name]
        captured = [variable for variable in scope.variables if variable.is_final]
        captured = tuple(variable for variable in captured if variable.type_name in DATA_TYPES)
        inner_scope = _Scope(captured, scope.calls, return_type, nesting_depth=1, is_in_lambda=True)
        return self._generate_function(parameter_types, inner_scope, self._random.randint(1, 2))

    def _create_variable(self, type_name):
        return Variable(type_name, f"v{next(self._ids)}", is_final=self._random.random() < 0.6)

    def _generate_statements(self, scope, statement_count):
        statements = []
        for _ in range(statement_count):
            statement = self._generate_statement(scope)
            statements.append(statement)
            if isinstance(statement, Assignment) and statement.is_declaration:
                scope = scope.declare(statement.variable)
        return statements, scope

    def _generate_block(self, scope):
        inner_scope = replace(scope, nesting_depth=scope.nesting_depth + 1)
        return Block(self._generate_statements(inner_scope, self._random.randint(1, 3))[0])

    def _generate_statement(self, scope):
        weights = {
            self._generate_declaration: 12 if len(scope.variables) < 4 else 3,
            self._generate_assignment: 2,
            self._generate_effect: 6,
            self._generate_call: 3,
            self._generate_sink: 2,
            self._generate_jump: scope.nesting_depth + 0.3,
        }
        if scope.nesting_depth < 2:
            weights |= {self._generate_if: 1, self._generate_loop: 1.5, self._generate_try: 1.5}
        [generate] = self._random.choices(list(weights), list(weights.values()))
        return generate(scope)

    def _generate_declaration(self, scope):
        type_name = self._random.choice(
            DATA_TYPES if scope.is_in_lambda else [*DATA_TYPES, *FUNCTION_SIGNATURES]
        )
        value = self._generate_value(type_name, scope)
        return Assignment(self._create_variable(type_name), value, is_declaration=True)

    def _generate_assignment(self, scope):
        if not (targets := [variable for variable in scope.variables if not variable.is_final]):
            return self._generate_effect(scope)
        target = self._random.choice(targets)
        return Assignment(target, self._generate_value(target.type_name, scope))

    def _generate_value(self, type_name, scope):
        generate = self._generate_lambda if type_name in FUNCTION_SIGNATURES else self._generate_expression
        return generate(type_name, scope)

    def _generate_effect(self, scope):
        return self._generate_application(operations.EFFECTS, scope, depth=2)

    def _generate_call(self, scope):
        is_recursive = self._random.random() < 0.2
        calls = [
            call for call in (self._helper_calls if is_recursive else scope.calls) if scope.has_operands(call)
        ]
        if not calls:
            return self._generate_effect(scope)
        call = self._generate_application(calls, scope, depth=2)
        variable = self._create_variable(call.operation.result_type)
        declaration = Assignment(variable, call, is_declaration=True)
        return If(Block([declaration, self._generate_read(variable)])) if is_recursive else declaration

    def _generate_sink(self, scope):
        return self._create_sink(self._generate_expression(STRING, scope))

    def _generate_read(self, variable):
        """A sink of one string that `variable` holds."""
        value, type_name = variable, variable.type_name
        while type_name != STRING:
            reads = [read for read in operations.EXPRESSIONS if read.operand_types == [type_name]]
            read = self._random.choice([read for read in reads if read.result_type != type_name])
            value, type_name = Application(read, [value]), read.result_type
        return self._create_sink(value)

    def _create_sink(self, value):
        sink_id = next(self._ids)
        template = f"Io.sink({sink_id}, {{}})"
        return Application(
            Operation(VOID, template, [STRING], lambda run, text: run.record_sink(sink_id, text)), [value]
        )

    def _generate_jump(self, scope):
        """It is conditional, because Java rejects unreachable statements."""
        match self._random.choice(["throw", "throw", "return", *["break", "continue"] * scope.is_in_loop]):
            case "throw":
                class_name = self._random.choice(operations.EXCEPTION_CLASSES)
                jump = syntax.Throw(class_name, self._generate_expression(STRING, scope))
            case "return" if scope.return_type == VOID:
                jump = syntax.Return(None)
            case "return":
                jump = syntax.Return(self._generate_expression(scope.return_type, scope))
            case keyword:
                jump = syntax.LoopJump(keyword)
        return If(Block([jump]))

    def _generate_if(self, scope):
        return If(
            self._generate_block(scope), self._generate_block(scope) if self._random.random() < 0.5 else None
        )

    def _generate_loop(self, scope):
        loop_scope = replace(scope, is_in_loop=True)
        if self._random.random() < 0.6:
            return syntax.Loop(self._generate_block(loop_scope))
        element_type, list_type = self._random.choice([(STRING, LIST), (BOX, BOX_LIST)])
        variable, elements = self._create_variable(element_type), self._generate_expression(list_type, scope)
        return syntax.ForEach(variable, elements, self._generate_block(loop_scope.declare(variable)))

    def _generate_try(self, scope):
        body = self._generate_block(scope)
        exception, message = self._create_variable("Exception"), self._create_variable(STRING)
        handler = [
            Assignment(message, Application(_GET_MESSAGE, [exception]), is_declaration=True),
            self._create_sink(message),
            *self._generate_block(scope.declare(message)).statements,
        ]
        caught_class = self._random.choice([*operations.EXCEPTION_CLASSES, "RuntimeException"])
        finalizer = self._generate_block(scope) if self._random.random() < 0.3 else None
        return syntax.Try(body, caught_class, exception, Block(handler), finalizer)

    def _generate_expression(self, type_name, scope, depth=2):
        variables = scope.find_variables(type_name)
        if variables and (
            type_name not in DATA_TYPES or self._random.random() < (0.4 if type_name == STRING else 0.75)
        ):
            return self._random.choice(variables)
        if depth > 0 and self._random.random() < 0.08:
            return syntax.Conditional(
                *(self._generate_expression(type_name, scope, depth - 1) for _ in range(2))
            )
        candidates = [
            operation
            for operation in (*operations.EXPRESSIONS, *scope.calls)
            if operation.result_type == type_name
        ]
        if depth > 0 and any(map(scope.has_operands, candidates)) and self._random.random() < 0.6:
            return self._generate_application(candidates, scope, depth)
        if type_name == STRING:
            is_source = self._random.random() < _SOURCE_PROBABILITY
            return Application(operations.SOURCE if is_source else operations.LITERAL, [])
        constructors = [
            operation for operation in operations.CONSTRUCTORS if operation.result_type == type_name
        ]
        return self._generate_application(constructors, scope, depth)

    def _generate_application(self, candidates, scope, depth):
        """Prefers the operations on existing variables, since a temporary object has no later reads."""
        candidates = [operation for operation in candidates if scope.has_operands(operation)]
        weights = [
            8 if operation.operand_types and scope.find_variables(operation.operand_types[0]) else 1
            for operation in candidates
        ]
        [operation] = self._random.choices(candidates, weights)
        operands = [self._generate_expression(name, scope, depth - 1) for name in operation.operand_types]
        return Application(operation, operands)
