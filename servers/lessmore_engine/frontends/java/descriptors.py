"""Translates MyBatis mappers, `web.xml` and Struts configurations into JSON for `Descriptors.scala`."""

import json
import re
from collections.abc import Iterator, Mapping
lazy from xml.etree import ElementTree

lazy from lessmore_engine.frontends.java.mappers import list_statements
lazy from lessmore_engine.frontends.java.routes import list_routes

_ROOT_ELEMENT = re.compile(rb"<(?:mapper\s+namespace\s*=|(?:web-app|web-fragment|struts|struts-config)[\s>])")
_IGNORED_MARKUP = re.compile(r"<\?xml\s[^>]*>|&(?!(?:lt|gt|amp|quot|apos);)[\w.-]+;")
"""The declaration, which may be misplaced, and references to custom entities, so that none is expanded."""


def is_descriptor(_path: str, content: bytes) -> bool:
    # Dropping the zero bytes makes the markup of UTF-16 text searchable.
    return _ROOT_ELEMENT.search(content.replace(b"\0", b"")) is not None


def translate_descriptor(path: str, sources: Mapping[str, bytes]) -> str:
    """The result is `null` for a malformed file."""
    if (root := _parse_xml(sources[path])) is None:
        return "null"

    def find_mappers(namespace: str) -> Iterator[ElementTree.Element]:
        for other_path, content in sources.items():
            if other_path.endswith(".xml") and namespace.encode() in content:
                mapper = _parse_xml(content)
                if mapper is not None and mapper.get("namespace") == namespace:
                    yield mapper

    statements = list(list_statements(root, find_mappers)) if root.tag == "mapper" else []
    return json.dumps({"statements": statements, "routes": list(list_routes(root))})


def _parse_xml(content: bytes) -> ElementTree.Element | None:
    """The tags of the result have no namespace."""
    try:
        root = ElementTree.fromstring(_IGNORED_MARKUP.sub("", content.decode()))
    except ElementTree.ParseError:
        return None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
