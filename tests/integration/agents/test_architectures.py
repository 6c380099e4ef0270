import json

import anyio
import pytest
from jsonschema import Draft202012Validator

from lessmore_client.agents.architectures import PROCEDURES
from lessmore_client.agents.conversation import Conversation
from lessmore_client.agents.errors import NoAnswerError
from lessmore_client.agents.project import Project
from lessmore_client.agents.prompts import PromptBuilder
from lessmore_client.agents.question import Architecture, Condition, Question
from lessmore_client.models.model import Model
from lessmore_client.models.providers import connect_to_endpoint
from lessmore_ir.formats.parameters import Parameters
from tests.support.scripted_model import build_error_response, build_text_response, build_tool_call_response

pytestmark = pytest.mark.anyio

CPGQL = 'cpg.typeDecl.nameExact("Sql").method.isPublic.name.l'
QUERY = {"query_type": "methods", "class": "Sql", "modifiers": ["public"], "output_columns": ["name"]}
ROWS = [{"name": "escapeSql"}]
MISSPELT = QUERY | {"class": "Sqll"}
SQL_FLOWS = {"source": {"preset": "request"}, "sink": {"preset": "sql"}}


@pytest.fixture
async def project(server, shop):
    return await Project.create(server, await server.open_project(shop))


@pytest.fixture
async def solve(project, scripted_model):
    """Runs an architecture. `solve.conversation` is that of the latest run."""
    async with connect_to_endpoint(scripted_model.url, None, 60) as provider:

        async def run(architecture, condition="paper", question="What does Sql offer?", **parameters):
            model = Model("scripted", provider, Parameters(**parameters))
            run.conversation = Conversation(model, project, PromptBuilder(Condition(condition)), 42)
            return await PROCEDURES[Architecture(architecture)](
                run.conversation, Question(question, ("name",))
            )

        yield run


async def test_a1_receives_joerns_error_and_retries(solve, scripted_model):
    scripted_model.set_responses("cpg.methods.l", f"```scala\n{CPGQL}\n```")
    answer = await solve("A1")
    assert (answer.value, answer.cpgql) == (["escapeSql"], CPGQL)
    assert "methods is not a member" in scripted_model.get_last_message()["content"]


async def test_a1_has_three_attempts_and_a_rejected_query_is_distinguished(solve, scripted_model):
    scripted_model.set_responses("", 'cpg.method.name("none").head', 'new java.io.File("x").getName', CPGQL)
    with pytest.raises(NoAnswerError, match="3 attempts") as failure:
        await solve("A1")
    assert failure.value.is_rejected
    assert len(scripted_model.requests) == 3


async def test_a2_receives_json_and_schema_errors(solve, scripted_model):
    scripted_model.set_responses('{"query_type": ', {"query_type": "methods", "clas": "Sql"}, QUERY)
    answer = await solve("A2")
    assert (answer.value, answer.query) == (ROWS, QUERY)
    assert "cpg." in answer.cpgql
    assert [event.kind for event in solve.conversation.trace] == [
        *["prompt"] * 2,
        *["reply", "prompt"] * 2,
        "reply",
        "tool_call",
    ]
    assert "'clas' was unexpected" in scripted_model.get_last_message()["content"]


@pytest.mark.parametrize("name", ['"\\ud800"', "NaN", "[" * 300 + "]" * 300])
async def test_json_that_the_protocol_rejects_is_a_model_output_error(solve, scripted_model, name):
    scripted_model.set_responses(f'{{"query_type": "methods", "name": {name}}}', QUERY)
    assert (await solve("A2", "assisted")).value == ROWS


async def test_only_the_constrained_a2_sends_a_schema(solve, scripted_model):
    scripted_model.set_responses(QUERY, QUERY)
    assert (await solve("A2")).value == (await solve("A2c")).value == ROWS
    assert ["response_format" in request for request in scripted_model.requests] == [False, True]


async def test_a2_gives_all_rows_unless_the_query_has_a_limit(solve, scripted_model):
    scripted_model.set_responses({"query_type": "calls"}, {"query_type": "calls", "limit": 2})
    answer = await solve("A2", "assisted")
    assert len(answer.value) == answer.result["total"] > 50
    assert len((await solve("A2", "assisted")).value) == 2


async def test_presets_are_valid_only_when_assisted(solve, scripted_model):
    scripted_model.script = lambda request: build_text_response(
        json.dumps({"query_type": "data_flow", **SQL_FLOWS})
    )
    assert (await solve("A2", "assisted")).value
    with pytest.raises(NoAnswerError):
        await solve("A2", "paper")


async def test_an_empty_answer_with_an_unknown_name_is_retried_only_when_assisted(solve, scripted_model):
    scripted_model.set_responses(MISSPELT, MISSPELT, QUERY)
    assert (await solve("A2", "paper")).value == []
    assert (await solve("A2", "assisted")).value == ROWS
    assert "Sql" in scripted_model.get_last_message()["content"].replace("Sqll", "")


@pytest.mark.parametrize("later_replies", [[MISSPELT], ["No.", "No."]])
async def test_an_empty_answer_is_kept_if_no_retry_succeeds(solve, scripted_model, later_replies):
    scripted_model.set_responses(MISSPELT, *later_replies)
    assert (await solve("A2", "assisted")).value == []


async def test_a3_calls_native_tools_and_then_answers(solve, scripted_model):
    scripted_model.set_responses(
        build_tool_call_response("find_methods", name="escape*"), {"answer": ["escapeSql"]}
    )
    assert (await solve("A3")).value == ["escapeSql"]
    assert [tool["function"]["name"] for tool in scripted_model.requests[0]["tools"]] == [
        *("find_methods", "find_calls", "trace_data_flow", "find_reachable_by", "run_custom_query")
    ]
    assert "preset" not in json.dumps(scripted_model.requests[0])
    result = scripted_model.get_last_message()
    assert (result["role"], result["tool_call_id"]) == ("tool", "call-1")
    assert json.loads(result["content"])["rows"][0]["name"] == "escapeSql"


async def test_a3_asks_for_json_actions_where_tools_are_ignored(solve, scripted_model):
    scripted_model.probe_response = build_text_response("It is noon.")
    scripted_model.set_responses({"tool": "run_custom_query", "arguments": {"query": CPGQL}}, '["escapeSql"]')
    assert (await solve("A3")).value == ["escapeSql"]
    assert "tools" not in scripted_model.requests[0]
    assert "- find_reachable_by(" in scripted_model.requests[0]["messages"][0]["content"]
    assert '{"value": "escapeSql"}' in scripted_model.get_last_message()["content"]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (build_tool_call_response("read_source", file="Sql.java"), "no such tool"),
        ('<function=find_calls>{"name": </function>', "not a JSON object"),
        (build_tool_call_response("find_calls", project="/"), "'project' was unexpected"),
        (build_tool_call_response("trace_data_flow", source="request", sink="sql"), "not of type 'object'"),
    ],
)
async def test_a3_receives_the_error_of_an_invalid_call(solve, scripted_model, reply, error):
    scripted_model.set_responses(reply, "[]")
    await solve("A3")
    assert error in scripted_model.get_last_message()["content"]


async def test_a3_has_ten_steps(solve, scripted_model):
    scripted_model.script = lambda request: build_tool_call_response("find_methods", name="escapeSql")
    with pytest.raises(NoAnswerError, match="10 steps"):
        await solve("A3")
    assert len(scripted_model.requests) == 10


async def test_a_result_over_the_limit_is_truncated_and_marked(solve, scripted_model):
    scripted_model.set_responses(build_tool_call_response("trace_data_flow", **SQL_FLOWS), "[]")
    await solve("A3", "assisted", max_tool_output=800)
    content = scripted_model.get_last_message()["content"]
    output = json.loads(content)
    assert len(content) <= 800
    assert 0 < len(output["rows"]) < output["total"]
    assert "cut" in output


async def test_an_exceeded_context_length_fails_the_trial(solve, scripted_model):
    scripted_model.set_responses(
        build_tool_call_response("find_calls"),
        build_error_response(400, "This model's maximum context length is 8192 tokens."),
    )
    with pytest.raises(NoAnswerError, match="context length"):
        await solve("A3")


@pytest.mark.parametrize(
    "error",
    [
        build_error_response(400, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
        build_error_response(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
        build_error_response(400, "Failed to call a function.", code="tool_use_failed"),
    ],
)
async def test_a_tool_call_that_the_provider_cannot_parse_costs_a_step(solve, scripted_model, error):
    scripted_model.set_responses(error, '["escapeSql"]', error, error)
    assert (await solve("A3")).value == ["escapeSql"]
    assert "malformed" in scripted_model.get_last_message()["content"]
    with pytest.raises(NoAnswerError, match="2 steps"):
        await solve("A3", max_steps=2)


async def test_a_retry_that_quotes_the_failed_query_runs_the_new_one(solve, scripted_model):
    scripted_model.set_responses("cpg.methods.l", f"```\n{CPGQL}\n```\nreplaces\n```\ncpg.methods.l\n```")
    assert (await solve("A1", max_attempts=2)).value == ["escapeSql"]


async def test_ollamas_truncation_of_a_long_tool_result_ends_the_trial(solve, scripted_model):
    responses = [build_tool_call_response("find_calls"), build_text_response("[]")]
    for response in responses:
        response.body |= {"system_fingerprint": "fp_ollama", "usage": {"prompt_tokens": 2051}}
    scripted_model.set_responses(*responses)
    with pytest.raises(NoAnswerError, match="Ollama truncated"):
        await solve("A3")


async def test_latency_excludes_retry_delays_and_the_wait_for_another_trial(solve, project, scripted_model):
    async def hold_project_lock(task_status):
        async with project.lock:
            task_status.started()
            await anyio.sleep(2)

    scripted_model.set_responses(build_error_response(429, retry_after="1"), QUERY)
    start_time = anyio.current_time()
    async with anyio.create_task_group() as tasks:
        await tasks.start(hold_project_lock)
        await solve("A2")
    assert 0 < solve.conversation.latency < anyio.current_time() - start_time - 1.5


async def test_assisted_prompts_link_the_questions_names_to_the_graph(solve, scripted_model):
    question = "Which methods of Orderservice call addNote, FooBar, take a Note or have @PreAuthorize?"
    scripted_model.set_responses(QUERY, QUERY)
    await solve("A2", "assisted", question)
    assert scripted_model.get_last_message()["content"].endswith(
        "Names in the project: OrderService (class), addNote (method, call), PreAuthorize (annotation)"
    )
    await solve("A2", "paper", question)
    assert "Names" not in scripted_model.get_last_message()["content"]


@pytest.mark.parametrize(
    "query",
    [
        {"query_type": "methods", "class": "orderController", "name": "search"},
        {"query_type": "methods", "class": "orderController", "name": "Search"},
        {"query_type": "methods", "name": "orderController.search"},
    ],
)
async def test_assisted_a2_corrects_the_case_of_a_name_without_a_model_call(solve, scripted_model, query):
    scripted_model.set_responses(query)
    answer = await solve("A2", "assisted")
    assert [(row["class"], row["name"]) for row in answer.value] == [("OrderController", "search")]
    assert "OrderController" in json.dumps(answer.query)


@pytest.mark.parametrize(
    ("architecture", "query"),
    [
        ("A1", 'cpg.typeDecl.nameExact("Sql").method.hasModifier("NATIVE").name.l'),
        ("A2", QUERY | {"modifiers": ["native"]}),
        (
            "A2",
            {
                "query_type": "data_flow",
                "source": {"kind": "parameter", "method": "backUp"},
                "sink": {"preset": "sql"},
            },
        ),
    ],
)
async def test_an_empty_answer_is_final_if_all_its_names_exist(solve, scripted_model, architecture, query):
    scripted_model.script = lambda request: build_text_response(
        query if architecture == "A1" else json.dumps(query)
    )
    assert (await solve(architecture, "assisted")).value == []
    assert len(scripted_model.requests) == 1


async def test_assisted_a1_is_told_of_a_name_that_matches_nothing(solve, scripted_model):
    scripted_model.set_responses(CPGQL.replace("Sql", "SQL"), CPGQL)
    assert (await solve("A1", "assisted")).value == ["escapeSql"]
    assert "Nothing is named SQL. Did you mean Sql?" in scripted_model.get_last_message()["content"]


async def get_decoding_validator(solve, scripted_model, question):
    scripted_model.set_responses(QUERY)
    await solve("A2c", "assisted", question)
    return Draft202012Validator(scripted_model.requests[-1]["response_format"]["json_schema"]["schema"])


async def test_assisted_constrained_decoding_offers_only_the_questions_names_as_scopes(solve, scripted_model):
    validator = await get_decoding_validator(solve, scripted_model, "What does Sql offer?")
    assert validator.is_valid(QUERY)
    assert not validator.is_valid(MISSPELT)
    assert not validator.is_valid(QUERY | {"annotation": "Invented"})
    validator = await get_decoding_validator(
        solve, scripted_model, "Which methods are in a class named *Ctl?"
    )
    assert validator.is_valid(QUERY | {"class": "*Ctl"})
    validator = await get_decoding_validator(
        solve, scripted_model, "Which calls are in methods of Sql that start with esc?"
    )
    assert validator.is_valid({"query_type": "calls", "method": "esc*"})


async def test_restricting_the_names_excludes_no_examples_query(solve, scripted_model):
    unrestricted_validator = await get_decoding_validator(solve, scripted_model, "?")
    for example in solve.conversation.prompts.example_index.examples:
        validator = await get_decoding_validator(solve, scripted_model, example.question)
        assert validator.is_valid(example.query) == unrestricted_validator.is_valid(example.query), (
            example.question
        )
