"""Extracts the query, the tool calls or the final answer from a model's reply.

A reply may contain reasoning, drafts and quotations before its result, so the last candidate counts.
"""

import ast
import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from lessmore_client.agents.errors import ModelOutputError, NoAnswerError
from lessmore_client.models.completions import JsonObject, parse_tool_arguments
from lessmore_ir.formats.trace import Reply, ToolRequest

_CODE_FENCE = re.compile(r"```(?:[\w-]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)

_MENTIONS_GRAPH = re.compile(r"\bcpg\s*\.")
_INLINE_CPGQL = re.compile(r"`(cpg\.[^`]+)`")
_LABEL_BEFORE_CPGQL = re.compile(r"^(\**[A-Z][\w ]*:\**)[ \t]*(?=cpg\.)", re.MULTILINE)
_SCALA_KEYWORD = r"(?:val|var|def|lazy|import|new|for|if|else|case|yield)\b"
# A Markdown list item or heading, two words in a row, or one capitalised word with punctuation.
_PROSE_LINE = re.compile(
    rf"[-*#>]+\s|\*\*|\d+\.\s|(?!{_SCALA_KEYWORD})(?:[\w']+|`[^`]+`)[,:]? +[\w`\"]"
    r"|[A-Z][\w']*(?:[:!,]|\.(?!\w))"
)
_STRING_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"')

# A bracket that follows a name is an array type or an index.
_JSON_START = re.compile(r"(?<![\w\]>])\[|\{")
_CERTAIN_JSON_START = re.compile(r"\{\s*[\"']|\[\s*[\"'\[{\d]")
_ANSWER_OBJECT_START = re.compile(r'\{\s*"answer"\s*:')
_INTRODUCES_ANSWER = re.compile(r"(?:\A|[.!]\s*\n|\banswer(?: is)?\W*)\s*\Z", re.IGNORECASE)
_SCALA_COLLECTION = re.compile(r"\A(?:List|Seq|Set|Vector)(?=\()")

_LLAMA_CALL = re.compile(r"<function=(\w+)\W*?(\{.*?)?(?:</function>|(?=<function=)|\Z)", re.DOTALL)
_MALFORMED_ACTION = re.compile(r'\{\s*"tool"\s*:\s*"(\w*)')


class _Segment(NamedTuple):
    text: str
    is_fenced: bool
    offset: int


class _JsonValue(NamedTuple):
    value: Any
    offset: int
    error: Exception | None = None


def extract_cpgql(reply: Reply, attempted_queries: Container[Any] = ()) -> str:
    """Prefers a query that is not among `attempted_queries`, which a retry may quote."""
    text = _remove_reasoning(reply)
    blocks = [
        block
        for segment in _split_at_fences(text)
        for block in ([segment.text.strip()] if segment.is_fenced else _find_code_blocks(segment.text))
        if block
    ]
    candidates = [*_INLINE_CPGQL.findall(_CODE_FENCE.sub("", text)), *filter(_MENTIONS_GRAPH.search, blocks)]
    if not (candidates := candidates or blocks):
        raise ModelOutputError(reply.error or "The reply contains no query.")
    return str(_select_last_new(candidates, attempted_queries))


def extract_query(reply: Reply, attempted_queries: Container[Any] = ()) -> JsonObject:
    """Prefers a query that is not among `attempted_queries`, which a retry may quote."""
    values = [
        item
        for segment in _split_at_fences(_remove_reasoning(reply))
        for item in _find_json_values(segment.text.lstrip().removeprefix("["))
        if item.error or isinstance(item.value, dict)
    ]
    if not values:
        raise ModelOutputError(reply.error or "The reply contains no JSON object.")
    if error := values[-1].error:
        raise ModelOutputError("The reply is too long." if reply.cut_off else f"That is not JSON: {error}.")
    objects = [item.value for item in values if not item.error]
    queries = [value for value in objects if "query_type" in value]
    return dict(_select_last_new(queries or objects, attempted_queries))


def extract_tool_requests(reply: Reply) -> list[ToolRequest]:
    """Returns the native tool calls, or else those written as Llama's `<function=...>` or a JSON action."""
    text = _remove_reasoning(reply)
    return reply.requests or _find_llama_calls(text) or _find_json_action(text)


def extract_final_answer(reply: Reply) -> Any:
    """Returns the last `{"answer": ...}`, else the last JSON value or Scala collection, else the text."""
    text = _remove_reasoning(reply).strip()
    if reply.cut_off or not text:
        raise NoAnswerError("The answer was truncated." if reply.cut_off else "The model's reply is empty.")
    if starts := list(_ANSWER_OBJECT_START.finditer(text)):
        answer_object = next(_find_json_values(text[starts[-1].start() :]))
        return text if answer_object.error else answer_object.value["answer"]
    for segment in reversed(_split_at_fences(text)):
        if values := _parse_literal(segment.text.strip()) or list(_find_json_values(segment.text)):
            value, offset, error = values[-1]
            if isinstance(value, dict):
                value = value.get("answer", value.get("rows", value))
            # In prose, an empty collection is usually a quotation of a tool's result.
            preceding_text = text[: segment.offset] + segment.text[:offset]
            is_quotation = value in ([], {}) and not _INTRODUCES_ANSWER.search(preceding_text)
            return text if error or is_quotation else value
    return fences[-1].strip() if (fences := _CODE_FENCE.findall(text)) else text


def _remove_reasoning(reply: Reply) -> str:
    """Some chat templates put `<think>` in the prompt, so that the reply has only the closing tag."""
    return reply.text.rpartition("</think>")[2].partition("<think>")[0]


def _split_at_fences(text: str) -> list[_Segment]:
    segments, offset = [], 0
    for fence in _CODE_FENCE.finditer(text):
        segments += [
            _Segment(text[offset : fence.start()], False, offset),
            _Segment(fence[1], True, fence.start()),
        ]
        offset = fence.end()
    return [*segments, _Segment(text[offset:], False, offset)]


def _select_last_new(candidates: list[Any], attempted_queries: Container[Any]) -> Any:
    return next((query for query in reversed(candidates) if query not in attempted_queries), candidates[-1])


def _find_code_blocks(text: str) -> list[str]:
    """Splits unfenced text at its lines of prose. A line within open brackets is code."""
    blocks, bracket_depth = [""], 0
    for line in _LABEL_BEFORE_CPGQL.sub("\\1\n", text).splitlines(keepends=True):
        if (bracket_depth <= 0 or not line[0].isspace()) and _PROSE_LINE.match(line.strip()):
            blocks.append("")
            bracket_depth = 0
        else:
            blocks[-1] += line
            code = _STRING_LITERAL.sub("", line)
            bracket_depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return [block.strip().strip("`") for block in blocks]


def _parse_literal(text: str) -> list[_JsonValue]:
    """Parses the whole of `text` as a Python literal or as a collection that Scala printed."""
    if "\\" not in text:  # Python's escape sequences differ from JSON's.
        with suppress(ValueError, RecursionError, SyntaxError, TypeError, MemoryError):
            return [_JsonValue(json.loads(json.dumps(ast.literal_eval(_SCALA_COLLECTION.sub("", text)))), 0)]
    return []


def _find_json_values(text: str) -> Iterator[_JsonValue]:
    """Yields the outermost arrays and objects. The valid parts of a malformed one are skipped."""
    position = 0
    while start := _JSON_START.search(text, position):
        try:
            value, position = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            if _CERTAIN_JSON_START.match(text, start.start()) or not text[: start.start()].strip():
                yield _JsonValue(None, start.start(), error)
                position = _find_closing_bracket(text, start.start())
            else:
                position = start.end()
        else:
            yield _JsonValue(value, start.start())


def _find_closing_bracket(text: str, start: int) -> int:
    """Returns the index after the bracket that closes the one at `start`, or else the length of `text`."""
    depth = 0
    for token in re.compile(rf"{_STRING_LITERAL.pattern}|[\[\]{{}}]").finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return token.end()
    return len(text)


def _find_llama_calls(text: str) -> list[ToolRequest]:
    return [
        ToolRequest(
            id="",
            tool=tool,
            arguments=parse_tool_arguments(arguments[: arguments.rfind("}") + 1] or arguments),
        )
        for tool, arguments in _LLAMA_CALL.findall(text)
    ]


def _find_json_action(text: str) -> list[ToolRequest]:
    """Only the first action counts: the text after it is the model's guess at its result."""
    for value, _, _ in _find_json_values(text):
        match value[0] if isinstance(value, list) and value else value:
            case (
                {"tool": str(tool), "arguments": dict() | str() as arguments}
                | {"name": str(tool), "arguments": dict() as arguments}
                | {"name": str(tool), "parameters": dict() as arguments}
            ):
                return [ToolRequest(id="", tool=tool, arguments=parse_tool_arguments(arguments))]
    malformed = _MALFORMED_ACTION.search(text)
    return [ToolRequest(id="", tool=malformed[1], arguments=text[malformed.start() :])] if malformed else []
