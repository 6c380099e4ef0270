"""`lessmore ask`: sends one question to the model, and prints the query and the answer."""

import argparse
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rich.console import Console

from lessmore_client import saved_queries
from lessmore_client.agents.answer import Answer
from lessmore_client.agents.architectures import PROCEDURES
from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.options import read_parameters
from lessmore_client.agents.project import Project
from lessmore_client.agents.prompts import PromptBuilder
from lessmore_client.agents.question import Architecture, Condition, Question
from lessmore_client.connection.project import open_project_session
from lessmore_client.connection.session import connect_to_url
from lessmore_client.models.model import Model
from lessmore_client.models.options import connect_to_provider
from lessmore_client.rendering.console import create_console, print_notes
from lessmore_client.rendering.listings import print_listing
from lessmore_client.rendering.text import render_plain
from lessmore_ir.formats.trace import Event, Notice, ToolCall, TraceWriter

_SEED = 42


async def ask_question(arguments: argparse.Namespace) -> None:
    parameters, template_overrides = read_parameters(arguments)
    prompts = PromptBuilder(Condition(arguments.condition), parameters.examples, template_overrides)
    trace_writer = TraceWriter(arguments.trace) if arguments.trace else None
    status_console = create_console(stderr=True)

    def handle_event(event: Event) -> None:
        _print_event(status_console, event)
        if trace_writer:
            trace_writer.append(event)

    async with connect_to_provider(arguments) as provider, _open_project(arguments) as project:
        model = Model(arguments.model, provider, parameters, arguments.temperature)
        conversation = Conversation(model, project, prompts, _SEED, handle_event)
        run_procedure = PROCEDURES[Architecture(arguments.architecture)]
        with status_console.status(render_plain(f"Asking {model.name}")):
            answer = await run_procedure(conversation, Question(arguments.question))
        if arguments.json:
            notes = answer.result.get("notes", project.notes) if answer.result else project.notes
            output = {"query": answer.query, "cpgql": answer.cpgql, "answer": answer.value, "notes": notes}
            print(json.dumps(output, indent=2))
        else:
            await _print_answer(create_console(), project, answer)
    if arguments.save and answer.query:
        saved_query = saved_queries.save_query(
            arguments.save, answer.query, arguments.name, arguments.question
        )
        status_console.print(render_plain(f"Saved as {saved_query.name} in {arguments.save}."))


@asynccontextmanager
async def _open_project(arguments: argparse.Namespace) -> AsyncIterator[Project]:
    if arguments.server:
        async with connect_to_url(arguments.server) as connection:
            overview = await connection.open_project(arguments.project, arguments.language)
            yield await Project.create(connection, overview)
    else:
        async with open_project_session(arguments.project, arguments.language) as (connection, overview):
            yield await Project.create(connection, overview)


def _print_event(console: Console, event: Event) -> None:
    """Prints every query, failed ones included: the answer is only right if the query fits the question."""
    match event:
        case Notice(text=text):
            console.print(render_plain(text, "yellow"))
        case ToolCall(tool=tool, arguments=arguments, error=error):
            query_text = arguments.get("query") or json.dumps(arguments, ensure_ascii=False)
            console.print(render_plain(f"{tool}:", "dim"), render_plain(query_text, "cyan"))
            if error:
                console.print(render_plain(error, "red"))


async def _print_answer(console: Console, project: Project, answer: Answer) -> None:
    if answer.query and answer.result:
        await print_listing(console, project.connection, project.path, answer.result)
        return
    for item in answer.value if isinstance(answer.value, list) and answer.value else [answer.value]:
        console.print(render_plain("No rows." if item == [] else item))
    if not answer.result:
        print_notes(console, ["The model wrote this answer itself, from the results of its tool calls."])
    print_notes(console, project.notes)
