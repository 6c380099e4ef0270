"""The opening messages of each architecture.

The system message does not depend on the question, so that a provider can cache it.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from string import Template

from lessmore_client.agents.examples import Example, ExampleIndex
from lessmore_client.agents.question import Architecture, Condition, Question
from lessmore_client.errors import UserError
from lessmore_ir.errors import describe_unknown_value
from lessmore_ir.formats.parameters import DEFAULT_PARAMETERS
from lessmore_ir.formats.trace import Prompt
from lessmore_ir.formats.trials import hash_text
from lessmore_ir.languages import DEFAULT_LANGUAGE
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.schema.reference import render_guide
from lessmore_ir.text import decode_text

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
_EXAMPLES_FILE = "examples.toml"


class PromptBuilder:
    def __init__(
        self,
        condition: Condition,
        example_count: int = DEFAULT_PARAMETERS.examples,
        overrides: Mapping[str, str] | None = None,
    ) -> None:
        """`overrides` replaces built-in templates, by file name."""
        self.condition = condition
        self._example_count = example_count
        self._templates = _read_templates(_TEMPLATE_DIRECTORY) | dict(overrides or {})
        self.example_index = ExampleIndex(self._templates[_EXAMPLES_FILE], _EXAMPLES_FILE)

    def build_messages(
        self,
        architecture: Architecture,
        question: Question,
        language: str = DEFAULT_LANGUAGE,
        tool_descriptions: str = "",
        name_hints: str = "",
    ) -> list[Prompt]:
        """`tool_descriptions` is for A3, if the provider does not support `tools`."""
        instructions = self._render_instructions(architecture, language)
        if tool_descriptions:
            instructions += self._render_template("actions.md", tools=tool_descriptions)
        messages = [Prompt(role="system", text=instructions)]
        if self.condition is Condition.ASSISTED:
            for example in self.example_index.retrieve(question.text, self._example_count):
                example_question = Question(example.question, example.keys if question.keys else ())
                solution = _format_solution(example, architecture, with_columns=bool(question.keys))
                messages += [_build_question(example_question), Prompt(role="assistant", text=solution)]
        return [*messages, _build_question(question, name_hints)]

    def compute_hash(self, architecture: Architecture) -> str:
        """Covers the prompt text that is common to all questions, except the description of A3's tools."""
        retrievable_examples = self.example_index.examples if self.condition is Condition.ASSISTED else ()
        example_text = "".join(example.model_dump_json() for example in retrievable_examples)
        return hash_text(self._render_instructions(architecture, DEFAULT_LANGUAGE) + example_text)

    def _render_instructions(self, architecture: Architecture, language: str) -> str:
        is_assisted = self.condition is Condition.ASSISTED
        match architecture:
            case Architecture.DIRECT:
                suffix = (
                    self._render_template("cpgql_assisted.md")
                    if is_assisted
                    else self._format_generic_examples()
                )
                return self._render_template("cpgql.md") + suffix
            case Architecture.STRUCTURED | Architecture.CONSTRAINED:
                suffix = (
                    ""
                    if is_assisted or not self._example_count
                    else self._render_template("structured_paper.md")
                )
                return (
                    self._render_template(
                        "structured.md", guide=render_guide(self.condition.profile, language)
                    )
                    + suffix
                )
            case Architecture.AGENTIC:
                presets = ", ".join(load_built_in_presets(language))
                suffix = self._render_template("agentic_assisted.md", presets=presets) if is_assisted else ""
                return self._render_template("agentic.md") + suffix

    def _format_generic_examples(self) -> str:
        examples = [example for example in self.example_index.examples if example.generic]
        return "".join(
            f"\n{_build_question(Question(example.question, example.keys)).text}\n{example.cpgql}\n"
            for example in examples[: self._example_count]
        )

    def _render_template(self, file_name: str, **values: str) -> str:
        """Any other `$` stays as it is, since a user's template may contain Scala or regular expressions."""
        return Template(self._templates[file_name]).safe_substitute(values)


def read_template_overrides(directory: Path) -> dict[str, str]:
    """Returns the files of `directory` that differ from the built-in templates of the same names."""
    built_in_templates, templates = _read_templates(_TEMPLATE_DIRECTORY), _read_templates(directory)
    if not templates:
        raise UserError(
            f"{directory} contains no prompt template. Copy the ones to edit from {_TEMPLATE_DIRECTORY}."
        )
    for name in sorted(templates.keys() - built_in_templates.keys()):
        raise UserError(f"{directory}: {describe_unknown_value('prompt template', name, built_in_templates)}")
    return {name: text for name, text in templates.items() if text != built_in_templates[name]}


def _read_templates(directory: Path) -> dict[str, str]:
    paths = (path for path in sorted(directory.iterdir()) if path.is_file() and not path.name.startswith("."))
    return {path.name: decode_text(path.read_bytes()) for path in paths}


def _format_solution(example: Example, architecture: Architecture, with_columns: bool) -> str:
    if architecture is Architecture.DIRECT:
        return example.cpgql
    is_agentic = architecture is Architecture.AGENTIC
    return json.dumps(example.build_action() if is_agentic else example.build_query(with_columns))


def _build_question(question: Question, name_hints: str = "") -> Prompt:
    columns = f"\nColumns: {', '.join(question.keys)}" if question.keys else ""
    names = f"\nNames in the project: {name_hints}" if name_hints else ""
    return Prompt(role="user", text=f"Question: {question.text}{columns}{names}")
