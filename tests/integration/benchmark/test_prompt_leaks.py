"""A task may reach a model only as its own question."""

import json
import re

import pytest

from lessmore_benchmark.tasks import load_suites
from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.project import Project
from lessmore_client.agents.prompts import PromptBuilder
from lessmore_client.agents.question import Architecture, Condition, Question
from lessmore_client.agents.toolbox import create_toolbox
from lessmore_client.models.model import Model
from lessmore_client.models.providers import connect_to_endpoint
from lessmore_ir.languages import DEFAULT_LANGUAGE
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.schema.json_schema import build_decoding_schema
from lessmore_ir.syntax.parser import parse_query

TASKS = load_suites(["paper", "extended"]).tasks
EXAMPLES = PromptBuilder(Condition.PAPER).example_index.examples


def normalise_words(text):
    return " ".join(re.findall(r"\w+", text))


def list_secrets(task):
    """The question, the gold CPGQL, and each cell of the answer that is too specific to occur by chance."""
    cells = (str(cell) for row in task.answer for cell in row)
    specific_cells = (cell for cell in cells if len(re.findall(r"[A-Z][a-z]|\W\w", cell)) > 2)
    return {normalise_words(text) for text in (task.question, task.cpgql, *specific_cells) if text}


def find_leaks(text):
    words = f" {normalise_words(text)} "
    return {(task.id, secret) for task in TASKS for secret in list_secrets(task) if f" {secret} " in words}


def get_query_shape(query):
    """The query type, kinds and filter names of a structured query, without its values and columns."""
    return frozenset(
        (
            name,
            get_query_shape(value)
            if isinstance(value, dict)
            else value
            if name in ("query_type", "kind")
            else None,
        )
        for name, value in query.items()
        if name not in ("output_columns", "distinct")
    )


def get_cpgql_shape(cpgql):
    """The steps of a query, without its strings and its final projection."""
    steps = re.findall(r"\.(\w+)", re.sub(r'"[^"]*"|\.map\(.*', "", cpgql))
    return tuple(step.removesuffix("Exact") for step in steps if step not in ("l", "lineNumber"))


@pytest.mark.anyio
@pytest.mark.parametrize("condition", Condition)
async def test_no_prompt_contains_a_tasks_question_query_or_answer(server, shop, scripted_model, condition):
    project = await Project.create(server, await server.open_project(shop))
    prompts = PromptBuilder(condition)
    async with connect_to_endpoint(scripted_model.url, None, 60) as provider:
        toolbox = await create_toolbox(Conversation(Model("any", provider), project, prompts, 42))
    texts = {json.dumps(toolbox.native_tools), json.dumps(build_decoding_schema(condition.profile))}
    for task in TASKS:
        for architecture in Architecture:
            *context, question = prompts.build_messages(
                architecture, Question(task.question, task.keys), tool_descriptions="the tools"
            )
            assert question.text == f"Question: {task.question}\nColumns: {', '.join(task.keys)}"
            texts.update(prompt.text for prompt in context)
    assert not find_leaks("\n".join(texts))


def test_no_example_is_the_structured_query_of_a_task():
    def parse_subject(query):
        query = {name: value for name, value in query.items() if name != "limit"}
        return parse_query(query, load_built_in_presets(DEFAULT_LANGUAGE)).subject

    example_subjects = {parse_subject(example.query) for example in EXAMPLES}
    assert not [task.id for task in TASKS if task.query and parse_subject(task.query) in example_subjects]


def find_tasks_with_shapes_of(examples):
    query_shapes = {get_query_shape(example.query) for example in examples}
    cpgql_shapes = {get_cpgql_shape(example.cpgql) for example in examples}
    return [
        task.id
        for task in TASKS
        if get_query_shape(task.query) in query_shapes or get_cpgql_shape(task.cpgql) in cpgql_shapes
    ]


def test_no_example_of_the_paper_condition_has_the_shape_of_a_gold_query():
    prompts = PromptBuilder(Condition.PAPER, example_count=len(EXAMPLES))
    text = "".join(prompt.text for prompt in prompts.build_messages(Architecture.DIRECT, Question("Which?")))
    shown_examples = [example for example in EXAMPLES if example.cpgql in text]
    assert len(shown_examples) == 3
    assert not find_tasks_with_shapes_of(shown_examples)


def test_a_planted_leak_is_found():
    task = TASKS[0]
    for planted_text in (task.question, task.cpgql.replace(".", "\n  .")):
        assert task.id in dict(find_leaks(f"For example: {planted_text}"))
    assert task.id in find_tasks_with_shapes_of(EXAMPLES)
