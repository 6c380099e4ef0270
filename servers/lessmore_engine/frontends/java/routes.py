"""Reads the routes in `web.xml`, `struts.xml` and `struts-config.xml`."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

_DEFAULT_ACTION_METHOD = "execute"


class Route(NamedTuple):
    class_name: str
    method_name: str
    """Empty for a servlet, whose handlers are known by their names."""
    path: str


def list_routes(root: Element) -> Iterator[Route]:
    match root.tag:
        case "web-app" | "web-fragment":
            yield from _list_servlet_routes(root)
        case "struts":
            for package in root.iterfind("package"):
                yield from _list_action_routes(package)
        case "struts-config":
            for action in root.iterfind("action-mappings/action[@type][@path]"):
                yield Route(action.attrib["type"], _DEFAULT_ACTION_METHOD, action.attrib["path"])


def _list_servlet_routes(root: Element) -> Iterator[Route]:
    class_names = {
        _read_text(servlet, "servlet-name"): _read_text(servlet, "servlet-class")
        for servlet in root.iterfind("servlet")
    }
    for mapping in root.iterfind("servlet-mapping"):
        if class_name := class_names.get(_read_text(mapping, "servlet-name")):
            for pattern in mapping.iterfind("url-pattern"):
                yield Route(class_name, "", (pattern.text or "").strip() or "/")


def _list_action_routes(package: Element) -> Iterator[Route]:
    for action in package.iterfind("action[@class][@name]"):
        class_name = action.attrib["class"]
        path = f"{package.get('namespace', '').rstrip('/')}/{action.attrib['name']}"
        method_name = action.get("method", _DEFAULT_ACTION_METHOD)
        allowed_names = ",".join(
            [_read_text(package, "global-allowed-methods"), _read_text(action, "allowed-methods")]
        )
        other_names = sorted({name.strip() for name in allowed_names.split(",")} - {"", method_name})
        if method_name == "{1}":  # The action's wildcard selects the method.
            yield from (Route(class_name, name, path.replace("*", name, 1)) for name in other_names)
        else:
            yield Route(class_name, method_name, path)
            yield from (Route(class_name, name, f"{path}!{name}") for name in other_names)


def _read_text(element: Element, child_tag: str) -> str:
    return element.findtext(child_tag, "").strip()
