"""The three procedures of the paper's Figure 2. They differ in how much they leave to the model."""

from collections.abc import Awaitable, Callable
from functools import partial

from lessmore_client.agents import replies
from lessmore_client.agents.answer import Answer
from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.errors import ModelOutputError, NoAnswerError
from lessmore_client.agents.query_runner import QueryRunner
from lessmore_client.agents.question import Architecture, Question
from lessmore_client.agents.schemas import build_decoding_schema
from lessmore_client.agents.toolbox import create_toolbox


async def run_direct(conversation: Conversation, question: Question) -> Answer:
    """A1: the model writes CPGQL."""
    await conversation.start(Architecture.DIRECT, question)
    runner = QueryRunner(conversation)
    for _ in range(conversation.parameters.max_attempts):
        reply = await conversation.request_reply()
        try:
            return await runner.run_cpgql(replies.extract_cpgql(reply, runner.attempted_queries))
        except ModelOutputError as error:
            runner.report_error(error)
    return runner.get_fallback_answer()


async def run_structured(conversation: Conversation, question: Question, constrained: bool = False) -> Answer:
    """A2: the model writes a structured query, which the server maps to CPGQL."""
    await conversation.start(Architecture.STRUCTURED, question)
    runner = QueryRunner(conversation)
    schema = build_decoding_schema(conversation) if constrained else None
    for _ in range(conversation.parameters.max_attempts):
        reply = await conversation.request_reply(schema=schema)
        try:
            return await runner.run_structured_query(replies.extract_query(reply, runner.attempted_queries))
        except ModelOutputError as error:
            runner.report_error(error)
    return runner.get_fallback_answer()


async def run_agentic(conversation: Conversation, question: Question) -> Answer:
    """A3: the model calls tools until it can write the answer itself."""
    toolbox = await create_toolbox(conversation)
    await conversation.start(Architecture.AGENTIC, question, toolbox.tool_descriptions)
    for _ in range(conversation.parameters.max_steps):
        reply = await conversation.request_reply(tools=toolbox.native_tools)
        if reply.error:
            conversation.send_user_message(f"Error: your tool call is malformed. {reply.error}")
        elif requests := replies.extract_tool_requests(reply):
            for request in requests:
                conversation.send_tool_output(request, await toolbox.run_tool(request))
        else:
            return Answer(replies.extract_final_answer(reply))
    raise NoAnswerError(f"No answer after {conversation.parameters.max_steps} steps.")


PROCEDURES: dict[Architecture, Callable[[Conversation, Question], Awaitable[Answer]]] = {
    Architecture.DIRECT: run_direct,
    Architecture.STRUCTURED: run_structured,
    Architecture.CONSTRAINED: partial(run_structured, constrained=True),
    Architecture.AGENTIC: run_agentic,
}
