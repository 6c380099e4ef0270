"""Translates an expression of the Jakarta Expression Language into Java that carries the same text."""

import json
import re
from collections.abc import Iterator, Sequence

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\w+:\w+(?=\()|\w+|\+=|[=!<>]=|&&|\|\||\S""")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
# Their result is a boolean or a number.
_NON_TEXT_OPERATORS = {
    *("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!", "+", "-", "*", "/", "%"),
    *("eq", "ne", "lt", "gt", "le", "ge", "and", "or", "not", "empty", "div", "mod"),
}
_NON_TEXT_FUNCTIONS = {"length", "contains", "containsIgnoreCase", "startsWith", "endsWith", "indexOf"}
_ESCAPING_FUNCTION = re.compile(
    r"escape(Xml|Html)\w*|htmlEscape|encodeForHTML\w*|for(Html|Xml)\w*", re.IGNORECASE
)
# For each implicit map: how to read one of its entries, and all of them.
_IMPLICIT_MAPS = {
    "param": ("request.getParameter({})", "request.getParameterMap()"),
    "paramValues": ("request.getParameterValues({})", "request.getParameterMap()"),
    "header": ("request.getHeader({})", "request.getHeaderNames()"),
    "headerValues": ("request.getHeaders({})", "request.getHeaderNames()"),
    "cookie": ("request.getCookies()", "request.getCookies()"),
    "pageScope": ("pageContext.getAttribute({})", '""'),
    "requestScope": ("request.getAttribute({})", '""'),
    "sessionScope": ("session.getAttribute({})", '""'),
    "applicationScope": ("application.getAttribute({})", '""'),
    "initParam": ("application.getInitParameter({})", '""'),
}


def translate_expression(expression: str) -> list[str]:
    """Returns Java expressions for the values that the result of `expression` can contain."""
    return list(_translate_tokens(_group_tokens(_TOKEN.findall(expression))))


type _Token = str | tuple[str, list[_Token]]
"""A token, or an opening bracket with the tokens that it encloses."""


def _group_tokens(tokens: Sequence[str]) -> list[_Token]:
    groups: list[list[_Token]] = [[]]
    for token in tokens:
        if token in _BRACKETS:
            content: list[_Token] = []
            groups[-1].append((token, content))
            groups.append(content)
        elif token in _BRACKETS.values() and len(groups) > 1:
            groups.pop()
        else:
            groups[-1].append(token)
    return groups[0]


def _translate_tokens(tokens: Sequence[_Token]) -> Iterator[str]:
    operand: list[_Token] = []
    for token in [*tokens, ","]:
        if token not in ("?", ":", ",", ";", "+="):
            operand.append(token)
            continue
        is_text = token != "?" and _NON_TEXT_OPERATORS.isdisjoint(
            item for item in operand if isinstance(item, str)
        )
        if operand and is_text:
            yield from _translate_operand(operand)
        operand = []


def _translate_operand(tokens: Sequence[_Token]) -> Iterator[str]:
    match tokens:
        case [str(function), ("(", arguments), *_]:
            name, values = function.rpartition(":")[2], _translate_tokens(arguments)
            if _ESCAPING_FUNCTION.fullmatch(name):
                yield from (
                    f"org.apache.taglibs.standard.functions.Functions.escapeXml({value})" for value in values
                )
            elif name not in _NON_TEXT_FUNCTIONS:
                yield from values
            return
        case [(_, content), *_]:
            yield from _translate_tokens(content)
        case [str(name), *_] if name.isidentifier() and name not in ("true", "false", "null"):
            yield _translate_variable(name, list(_list_keys(tokens[1:])))
        case [str(literal)] if literal[0] in "'\"":
            yield json.dumps(literal[1:-1])
    for token in tokens[1:]:
        if isinstance(token, tuple) and token[0] == "(":  # The arguments of a method, as in `a.concat(b)`.
            yield from _translate_tokens(token[1])


def _list_keys(tokens: Sequence[_Token]) -> Iterator[str]:
    """Yields the name of each property that is read. A computed name is empty."""
    for token in tokens:
        match token:
            case str() if token.isidentifier():
                yield token
            case ("[", [str(literal)]) if literal[0] in "'\"":
                yield literal[1:-1]
            case ("[", _):
                yield ""


def _translate_variable(name: str, keys: Sequence[str]) -> str:
    if name in _IMPLICIT_MAPS:
        entry, whole_map = _IMPLICIT_MAPS[name]
        return entry.format(json.dumps(keys[0])) if keys else whole_map
    match name, keys:
        case "pageContext", ["request", key, *_] if key.isidentifier():
            getter = key if key.startswith("get") else f"get{key[0].upper()}{key[1:]}"
            return f"request.{getter}()"
    key = json.dumps(name)
    return f"pageContext.getAttribute({key}) + request.getAttribute({key})"
