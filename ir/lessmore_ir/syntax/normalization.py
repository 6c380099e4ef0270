"""Parses the values of single fields, and normalizes the spellings that people and models use."""

import json
import re

from lessmore_ir.errors import QueryError, describe_unknown_value
from lessmore_ir.syntax.kinds import MODIFIERS
from lessmore_ir.syntax.query import UNBOUNDED, Between, Match

_REGEX = re.compile(r"/.+/i?", re.DOTALL)
_GENERICS = re.compile(r"(?<=\w)<.*>")
_SIGNATURE = re.compile(r"([^()]+)\(([^()]*)\)")
_COMPARISON = re.compile(r"(!=|!|<=|>=|<|>|==|=)?\s*(\d{1,9})")
_INTERVAL = re.compile(r"(\d{1,9})\s*(?:\.\.|-)\s*(\d{1,9})")
_NEGATION_OPERATORS = {"!", "!="}
_ACCESS_MODIFIERS = {"public", "protected", "private", "package"}
_MODIFIER_ALIASES = {
    "package-private": "package",
    "package_private": "package",
    "initializer": "initialiser",
    "variadic": "varargs",
}


def coerce_to_list(value: object) -> list[object]:
    """Accepts a list, a single value, or a list or object encoded as JSON text."""
    if isinstance(value, str) and re.match(r'\s*(\{\s*"|\[\s*["{\d])', value):
        try:
            value = json.loads(value)
        except ValueError:
            return [value]
    return list(value) if isinstance(value, list | tuple) else [value]


def coerce_to_string(value: object, location: str) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float | None):
        raise QueryError(
            location, "takes a name or a list of names. For a selector, use `inside` or `contains`."
        )
    return json.dumps(value)


def split_negation(name: str) -> tuple[str, bool]:
    negated = name.startswith("!") and name not in _NEGATION_OPERATORS
    return (name[1:], True) if negated else (name, False)


def parse_name_filters(field: str, value: object, kind: str, location: str) -> list[Match]:
    """Returns one filter for the included names, and one for those that are negated with `!`."""
    groups: dict[bool, set[str]] = {}
    for item in coerce_to_list(value):
        name, negated = split_negation(coerce_to_string(item, location))
        groups.setdefault(negated, set()).add(_normalize_pattern(field, name, kind))
    return [Match(field, tuple(sorted(patterns)), negated) for negated, patterns in groups.items()]


def is_regex(name: str) -> bool:
    return _REGEX.fullmatch(name) is not None


def _normalize_pattern(field: str, name: str, kind: str) -> str:
    if is_regex(name) or field == "code":
        return name
    if field == "value":
        return name[1:-1] if re.fullmatch(r'"[^"]*"', name) else name
    name = name.strip()
    match field:
        case "file":
            return re.sub(r"/$", "/*", name.replace("\\", "/").removeprefix("./").replace("**/", "*"))
        case "verb":
            return name.upper()
        case "route":
            return name if name.startswith(("/", "*")) else f"/{name}"
        case "name" if kind == "annotation":
            return name.removeprefix("@").removesuffix("()")
        case "name" if kind in ("operation", "statement", "condition"):
            return name
        case "name" | "method" | "overrides" if kind != "class" or field != "name":
            return _normalize_member(name)
        case _:
            return _normalize_type(name)


def _normalize_type(name: str) -> str:
    return _GENERICS.sub("", name).replace("...", "[]")


def _normalize_member(name: str) -> str:
    parameters = ""
    if signature := _SIGNATURE.fullmatch(name):
        name, parameters = signature[1], _normalize_parameters(signature[2])
    name = re.sub(r"::new$", ".<init>", name).replace("#", ".").replace("::", ".").removeprefix("this.")
    if name.startswith("new "):
        name = f"{_normalize_type(name[4:].strip())}.<init>"
    return f"{name}({parameters})" if parameters else name


def _normalize_parameters(parameters: str) -> str:
    """`final java.util.List<T> a, int b` becomes `List,int`. An ellipsis alone means any parameters."""
    if parameters.strip(". *") == "":
        return ""
    while (erased := re.sub(r"<[^<>]*>", "", parameters)) != parameters:
        parameters = erased
    declarations = (_normalize_type(text).replace("final ", "").split() for text in parameters.split(","))
    return ",".join(tokens[0].rpartition(".")[2] for tokens in declarations if tokens)


def parse_modifiers(value: object, location: str) -> list[Match]:
    """Returns one filter for each modifier, since all must hold."""
    filters = []
    for item in coerce_to_list(value):
        text = re.sub(r"\s*\|\s*", "|", coerce_to_string(item, location).lower())
        for token in re.findall(r"[^\s,]+", text):
            choices, negated = split_negation(token)
            modifiers = {_MODIFIER_ALIASES.get(choice, choice) for choice in choices.split("|")}
            if unknown := sorted(modifiers.difference(MODIFIERS)):
                raise QueryError(location, describe_unknown_value("modifier", unknown[0], MODIFIERS))
            filters.append(Match("modifiers", tuple(sorted(modifiers)), negated))
    required = [match.patterns[0] for match in filters if len(match.patterns) == 1 and not match.negated]
    if len(access := sorted(_ACCESS_MODIFIERS.intersection(required))) > 1:
        raise QueryError(location, f"all modifiers must hold. For any of them, write {'|'.join(access)!r}.")
    return filters


def parse_range(field: str, value: object, location: str) -> Between:
    text = str(value).strip()
    if (interval := _INTERVAL.fullmatch(text)) and int(interval[1]) <= int(interval[2]):
        return Between(field, int(interval[1]), int(interval[2]))
    if not (comparison := _COMPARISON.fullmatch(text)):
        raise QueryError(
            location, f'takes a number or a range such as 2, ">=3", "!0" or "1..3", not {value!r}.'
        )
    operator, number = comparison[1], int(comparison[2])
    bounds = {
        ">": (number + 1, UNBOUNDED),
        ">=": (number, UNBOUNDED),
        "<": (0, number - 1),
        "<=": (0, number),
    }
    return Between(field, *bounds.get(operator, (number, number)), negated=operator in _NEGATION_OPERATORS)


def parse_depth(value: object, location: str) -> int:
    if value in ("any", "all", "*", UNBOUNDED):
        return UNBOUNDED
    if not re.fullmatch(r"[1-9]\d{0,8}", str(value)):
        raise QueryError(location, f'takes a number of steps from 1, or "any", not {value!r}.')
    return int(str(value))


def parse_positions(value: object, kind: str, location: str) -> tuple[str, ...]:
    positions = {coerce_to_string(item, location).strip() for item in coerce_to_list(value)}
    if kind != "annotation" and not all(
        re.fullmatch(r"\d{1,4}|substituted", position) for position in positions
    ):
        raise QueryError(
            location,
            f"takes positions (1 is the first, 0 the receiver), not {value!r}. "
            "To filter on what an argument is, use `value`.",
        )
    return tuple(sorted(positions))


def parse_boolean(value: object, location: str) -> bool:
    if (text := str(value).lower()) not in ("true", "false"):
        raise QueryError(location, f"takes true or false, not {value!r}.")
    return text == "true"
