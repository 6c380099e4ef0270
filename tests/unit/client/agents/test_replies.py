import pytest

from lessmore_client.agents import replies
from lessmore_client.agents.errors import ModelOutputError, NoAnswerError
from lessmore_ir.formats.trace import Reply


@pytest.mark.parametrize(
    "text",
    [
        "cpg.method.l",
        "Here it is:\n```scala\ncpg.method.l\n```\nIt lists the methods.",
        "```cpg.method.l```",
        "```scala\r\ncpg.method.l",
        "The query:\ncpg.method.l\n\nIt lists the methods.",
        "Use `cpg.method.l` for that.",
        "<think>Or `cpg.call.l`?</think>\ncpg.method.l",
        "Perhaps:\n```scala\ncpg.call.l\n```\nNo.</think>\ncpg.method.l",
        "This failed:\n```scala\ncpg.methods.l\n```\nThis works:\n```scala\ncpg.method.l\n```",
        "```scala\ncpg.methods.l\n```\nwas wrong. Instead:\ncpg.method.l",
        "Old: cpg.methods.l\nNew: cpg.method.l",
        "```scala\ncpg.method.l\n```\nOutput:\n```\nList(a, b)\n```",
        "cpg.method.l\nThis lists all methods (with their names)",
        "cpg.method.l\n\n**Explanation**\n- `cpg.method` selects the methods\n1. `.l` makes a list",
        "cpg.method.l\n\nthe step `cpg.method` selects them, e.g. main",
    ],
)
def test_the_final_cpgql_is_extracted_from_fences_reasoning_and_prose(text):
    assert replies.extract_cpgql(Reply(text=text)) == "cpg.method.l"


@pytest.mark.parametrize(
    "query",
    [
        "val all = cpg.call\nall.l",
        "Map(1 ->\n  cpg.call.size)",
        "{\n  cpg.call.l\n}",
        "def source = cpg.call\ncpg.method\n  .filter(m =>\n    m eq null)\n  .l",
    ],
)
def test_multi_line_cpgql_is_extracted_whole(query):
    assert replies.extract_cpgql(Reply(text=f"```scala\n{query}\n```")) == query
    assert replies.extract_cpgql(Reply(text=query)) == query


def test_a_json_object_is_extracted_from_prose():
    assert replies.extract_query(Reply(text='Sure: {"a": {"b": "}"}} Anything else?')) == {"a": {"b": "}"}}


@pytest.mark.parametrize("text", ["", "I cannot.", '{"sink": {"kind": "call"}', '{"a":' * 5000])
def test_a_malformed_object_is_an_error_even_if_a_part_is_valid(text):
    with pytest.raises(ModelOutputError):
        replies.extract_query(Reply(text=text))


@pytest.mark.parametrize(
    "text",
    [
        '<function=find_calls>{"name": "exec"}</function>',
        '<function=find_calls{"name": "exec"}></function>',
        'I will look. <function=find_calls({"name": "exec"})',
        '<|python_tag|>{"name": "find_calls", "parameters": {"name": "exec"}}',
        '<tool_call>\n{"name": "find_calls", "arguments": {"name": "exec"}}\n</tool_call>',
        '```json\n{"tool": "find_calls", "arguments": "{\\"name\\": \\"exec\\"}"}\n```',
        '{"tool": "find_calls", "arguments": {"name": "exec"}}\nResult: {"rows": []}\n{"answer": []}',
    ],
)
def test_a_tool_call_may_be_written_as_text(text):
    [request] = replies.extract_tool_requests(Reply(text=text))
    assert (request.tool, request.arguments) == ("find_calls", {"name": "exec"})


@pytest.mark.parametrize(
    "text", ['<function=find_calls>{"name": </function>', '{"tool": "find_calls", "argu']
)
def test_a_malformed_tool_call_is_not_the_final_answer(text):
    [request] = replies.extract_tool_requests(Reply(text=text))
    assert request.tool == "find_calls"
    assert isinstance(request.arguments, str)


def test_an_answer_with_a_name_column_is_not_a_tool_call():
    assert not replies.extract_tool_requests(Reply(text='[{"name": "exec", "arguments": ["command"]}]'))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"answer": [["open", 7]]}', [["open", 7]]),
        ('I found [2]:\n["open", "close"]. That is all.', ["open", "close"]),
        ('List(("open", 7), ("close", 12))', [["open", 7], ["close", 12]]),
        ("List()", []),
        ("3", 3),
        ('Candidates: ["open", "close", "lock"].\n{"answer": ["open"]}', ["open"]),
        ('```json\n["open", "close"]\n```\nOf these:\n{"answer": ["open"]}', ["open"]),
        ('```java\nvoid open() { lock(); }\n```\n["open"]', ["open"]),
        ('{"answer": ["open", "close"]} No, rather {"answer": ["open"]}. See [1].', ["open"]),
        ('Candidates: ["open", "close"]. The public one is ["open"].', ["open"]),
        ('["open", "close"]</think>["open"]', ["open"]),
        ('{"reason": "none", "answer": []}', []),
        ('No method does. {"answer": []}', []),
        ("No method does.\n```json\n[]\n```", []),
        ("The answer is: []", []),
        ("It takes a String[] of names.", "It takes a String[] of names."),
        ('[["open", 7], ["close"', '[["open", 7], ["close"'),
        ('[["open", 7], oops, ["close", 12]]', '[["open", 7], oops, ["close", 12]]'),
    ],
)
def test_the_final_answer_is_the_last_json_value_or_scala_collection(text, value):
    assert replies.extract_final_answer(Reply(text=text)) == value


@pytest.mark.parametrize("reply", [Reply(text=" "), Reply(text='["open"] and', cut_off=True)])
def test_an_empty_or_truncated_reply_is_no_answer(reply):
    with pytest.raises(NoAnswerError):
        replies.extract_final_answer(reply)


@pytest.mark.parametrize(
    "text",
    [
        "I could not determine this; the tool returned []",
        "I could not determine this. The tool returned:\n```json\n[]\n```",
        'I do not know, as the result was {"rows": [], "total": 0}.',
        'Candidates: ["open"]. {"answer": ["open",',
    ],
)
def test_a_quoted_empty_result_or_a_draft_is_not_the_final_answer(text):
    assert replies.extract_final_answer(Reply(text=text)) == text


@pytest.mark.parametrize(
    "text",
    [
        'Before: {"query_type": "method"}\nNow: {"query_type": "calls"}',
        '```json\n{"query_type": \n```\nwas incomplete.\n```json\n{"query_type": "calls"}\n```',
        'Perhaps {"query_type": "methods"}?</think>{"query_type": "calls"}',
        '{"query_type": "calls"}\nAdd {"name": "x"} to narrow it [1].',
    ],
)
def test_the_final_structured_query_is_extracted(text):
    assert replies.extract_query(Reply(text=text)) == {"query_type": "calls"}


def test_a_quotation_of_an_earlier_attempt_is_skipped_unless_it_is_the_only_query():
    reply = Reply(text="Use `cpg.method.l`, not this:\n```\ncpg.methods.l\n```")
    assert replies.extract_cpgql(reply, ["cpg.methods.l"]) == "cpg.method.l"
    assert replies.extract_cpgql(Reply(text="cpg.methods.l"), ["cpg.methods.l"]) == "cpg.methods.l"
    reply = Reply(text='{"query_type": "calls"} replaces {"query_type": "call"}')
    assert replies.extract_query(reply, [{"query_type": "call"}]) == {"query_type": "calls"}
