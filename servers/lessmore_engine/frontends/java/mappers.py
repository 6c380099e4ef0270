"""Reads the statements of a MyBatis mapper."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from xml.etree.ElementTree import Element

type FindMappers = Callable[[str], Iterable[Element]]
"""Takes a namespace."""

_STATEMENT_TAGS = ("select", "insert", "update", "delete")
_SUBSTITUTION = re.compile(r"\$\{([^}]*)\}")
_MAX_EXPANDED_ELEMENTS = 10_000
"""For one statement. Fragments that include each other can expand without end."""


def list_statements(mapper: Element, find_mappers: FindMappers) -> Iterator[tuple[str, str]]:
    """Yields `namespace.id`, and a text with the statement's `${...}`, `<foreach>` and `<bind>`."""
    for statement in mapper:
        if statement.tag in _STATEMENT_TAGS:
            text = " ".join(_expand_statement(statement, mapper, find_mappers))
            if _SUBSTITUTION.search(text):
                yield f"{mapper.get('namespace')}.{statement.get('id')}", text


def _expand_statement(statement: Element, mapper: Element, find_mappers: FindMappers) -> Iterator[str]:
    pending: list[tuple[Element | str, Element, Mapping[str, str]]] = [(statement, mapper, {})]
    expanded_count = 0
    while pending:
        item, owner, properties = pending.pop()
        if isinstance(item, str):
            yield _replace_properties(item, properties)
        elif (expanded_count := expanded_count + 1) > _MAX_EXPANDED_ELEMENTS:
            continue
        elif item.tag == "include":
            reference = _replace_properties(item.get("refid", ""), properties)
            included_properties = {**properties} | {
                child.get("name", ""): _replace_properties(child.get("value", ""), properties)
                for child in item
            }
            for fragment, fragment_owner in _find_fragments(reference, [owner, mapper], find_mappers):
                pending.append((fragment, fragment_owner, included_properties))
        else:
            pending += ((part, owner, properties) for part in reversed([*_list_parts(item)]))


def _list_parts(element: Element) -> Iterator[Element | str]:
    if element.tag in ("foreach", "bind"):
        attributes = (f'{name}="{value.replace('"', "'")}"' for name, value in element.items())
        yield f"<{element.tag} {' '.join(attributes)}>"
    yield from _list_substitutions(element.text)
    for child in element:
        yield child
        yield from _list_substitutions(child.tail)
    if element.tag == "foreach":
        yield "</foreach>"


def _list_substitutions(text: str | None) -> list[str]:
    return [match[0] for match in _SUBSTITUTION.finditer(text or "")]


def _replace_properties(text: str, properties: Mapping[str, str]) -> str:
    """The properties of an `<include>` are replaced when the mapper is loaded, so they are not input."""
    return _SUBSTITUTION.sub(lambda match: properties.get(match[1], match[0]), text)


def _find_fragments(
    reference: str, local_mappers: Iterable[Element], find_mappers: FindMappers
) -> Iterator[tuple[Element, Element]]:
    namespace, _, identifier = reference.rpartition(".")
    for mapper in find_mappers(namespace) if namespace else dict.fromkeys(local_mappers):
        yield from ((child, mapper) for child in mapper.iterfind("sql") if child.get("id") == identifier)
