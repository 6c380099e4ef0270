"""Translates a JSP page or tag file into a servlet class, with each piece of code on its original line."""

import html
import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lessmore_engine.frontends.java import jsp_tags
from lessmore_engine.frontends.java.expression_language import translate_expression
from lessmore_engine.frontends.java.scriptlets import remove_comments, select_declarations

_EL = r"""(?<!\\)\$\{(?P<el>(?:'[^'\n]*'|"[^"\n]*"|\{[^{}]*\}|[^{}])*+)\}"""
_QUOTED = r""""(?:<%=.*?%>|\$\{[^{}]*\}|\\.|[^"])*+"|'(?:<%=.*?%>|\$\{[^{}]*\}|\\.|[^'])*+'"""
_ATTRIBUTE = re.compile(rf"([\w:.-]+)\s*=\s*({_QUOTED})", re.DOTALL)
_VALUE_PART = re.compile(rf"<%=(?P<java>.*?)%>|{_EL}", re.DOTALL)
_ELEMENT = re.compile(
    r"<%--.*?(?:--%>|\Z)"
    r"|<%(?P<marker>[@!=]?)(?P<code>.*?)(?:%>|\Z)"
    r"|<jsp:(?P<xml_element>scriptlet|expression|declaration)\s*>(?P<xml_code>.*?)(?:</jsp:(?P=xml_element)\s*>|\Z)"
    rf"|<(?P<tag>\w+:[\w.-]+)(?P<attributes>(?:\s+[\w:.-]+\s*=\s*(?:{_QUOTED}))*+)\s*(?P<is_empty>/?)>"
    r"|</(?P<end_tag>\w+:[\w.-]+)\s*>"
    rf"|{_EL}",
    re.DOTALL,
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_IMPORT = re.compile(r"(static\s+)?[\w$.]+\*?")
_XML_MARKERS = {"scriptlet": "", "expression": "=", "declaration": "!"}
_WEB_ROOT = re.compile(r"(?:^|.*/)(?:webapp|WebContent|WebRoot|web|META-INF/resources)/")
# Each is a new object, so that what is stored in one cannot be read from another.
_IMPLICIT_TYPES = {
    "pageContext": "javax.servlet.jsp.PageContext",
    "out": "javax.servlet.jsp.JspWriter",
    "session": "javax.servlet.http.HttpSession",
    "application": "javax.servlet.ServletContext",
    "config": "javax.servlet.ServletConfig",
}
_MAX_INCLUDED_FILES = 100


def is_tag_file(path: str, _content: bytes) -> bool:
    return "-INF/tags/" in path


def translate_page(path: str, sources: Mapping[str, bytes]) -> str:
    page = _Page(path, sources)
    try:
        body = "".join(page.translate_body())
    except RecursionError:
        return "<expression nested too deeply>"  # The frontend reports the file as unparsed.
    *directories, file_name = (re.sub(r"\W", "_", part) for part in path.split("/"))
    package = ".".join(["jsp", *(f"_{directory}" for directory in directories)])
    imports = "".join(f"import {name};" for name in dict.fromkeys(page.imports))
    class_name = f"_{file_name}" if file_name[0].isdigit() else file_name
    route = "/" + path.removeprefix(_find_web_root(path, sources))
    is_routable = path.endswith((".jsp", ".jspx")) and not route.startswith(("/WEB-INF/", "/META-INF/"))
    annotation = f"@javax.servlet.annotation.WebServlet({json.dumps(route)}) " if is_routable else ""
    variables = (
        f"{type_name} {name} = new {type_name}();"
        for name, type_name in _IMPLICIT_TYPES.items()
        if re.search(rf"\b{name}\b", body)
    )
    return (
        f"package {package}; {imports} {annotation}"
        f"class {class_name} extends javax.servlet.http.HttpServlet {{ "
        f"void {'service' if is_routable else '_jspService'}(javax.servlet.http.HttpServletRequest request, "
        "javax.servlet.http.HttpServletResponse response) { "
        f"{' '.join(variables)} {body} }} }}"
    )


@dataclass
class _Page:
    path: str
    sources: Mapping[str, bytes]
    imports: list[str] = field(default_factory=list)
    included_paths: set[str] = field(default_factory=set)
    standard_prefixes: dict[str, str] = field(default_factory=dict)
    open_tags: list[tuple[str, str]] = field(default_factory=list)
    """The enclosing tags that consume their body, each with the statement that takes a value."""
    ignores_el: bool = False

    def translate_body(self) -> Iterator[str]:
        text, position = self.sources[self.path].decode().removesuffix("\n"), 0
        for element in _ELEMENT.finditer(text):
            yield "\n" * text.count("\n", position, element.start())
            code = self._translate_element(element)
            missing_line_count = element[0].count("\n") - code.count("\n")
            yield code.replace("\n", " ", max(-missing_line_count, 0)) + "\n" * missing_line_count
            position = element.end()
        yield "\n" * text.count("\n", position)

    def _translate_element(self, element: re.Match[str]) -> str:
        if directive := _parse_directive(element):
            return self._apply_directive(*directive, self.path)
        if element["code"] is not None:
            return self._translate_script(element["marker"], element["code"])
        if element["xml_element"]:
            parts = enumerate(_CDATA.split(element["xml_code"]))
            code = "".join(part if index % 2 else html.unescape(part) for index, part in parts)
            return self._translate_script(_XML_MARKERS[element["xml_element"]], code)
        if element["tag"]:
            return self._translate_tag(
                element["tag"], _parse_attributes(element["attributes"]), bool(element["is_empty"])
            )
        if self.open_tags and element["end_tag"] == self.open_tags[-1][0]:
            self.open_tags.pop()
        if element["el"] and not self.ignores_el and (values := translate_expression(element["el"])):
            return self._write_value(" + ".join(values))
        return ""

    def _translate_script(self, marker: str, code: str) -> str:
        code = remove_comments(code.replace("%\\>", "%>"))
        if marker == "!":
            return f"class $PageDeclarations {{ {code} }}"  # See PageDeclarations.scala.
        return self._write_value(code.strip(" \t")) if marker == "=" else f"{code} "

    def _write_value(self, expression: str) -> str:
        return (self.open_tags[-1][1] if self.open_tags else jsp_tags.OUTPUT_STATEMENT).format(expression)

    def _translate_tag(self, written_name: str, attributes: Mapping[str, str], is_empty: bool) -> str:
        for key, uri in attributes.items():
            if key.startswith("xmlns:"):
                self._declare_prefix(key.removeprefix("xmlns:"), uri)
        prefix, _, local_name = written_name.partition(":")
        name = f"{self.standard_prefixes.get(prefix, prefix)}:{local_name}"
        if not is_empty and (statement := jsp_tags.get_body_statement(name, attributes)):
            self.open_tags.append((written_name, statement))
        return jsp_tags.translate_tag(
            name, attributes, {key: _translate_value(text) for key, text in attributes.items()}
        )

    def _declare_prefix(self, prefix: str, uri: str) -> None:
        self.standard_prefixes[prefix] = jsp_tags.get_standard_prefix(uri) or prefix

    def _apply_directive(self, name: str, attributes: Mapping[str, str], containing_path: str) -> str:
        if name == "taglib":
            self._declare_prefix(attributes.get("prefix", ""), attributes.get("uri", ""))
        if name == "include":
            return self._include_file(attributes.get("file", ""), containing_path)
        names = (name.strip(" \t\n;") for name in attributes.get("import", "").split(","))
        self.imports += (" ".join(name.split()) for name in names if _IMPORT.fullmatch(name))
        self.ignores_el |= attributes.get("isELIgnored") == "true"
        content_type = attributes.get("contentType")
        return f"response.setContentType({json.dumps(content_type)});" if content_type else ""

    def _include_file(self, reference: str, containing_path: str) -> str:
        """Applies the file's directives, and repeats the declarations of its variables that the page names.

        The rest of the file is analysed on its own, so that its findings have their true location.
        """
        base = (
            _find_web_root(self.path, self.sources)
            if reference.startswith("/")
            else posixpath.dirname(containing_path)
        )
        path = posixpath.normpath(posixpath.join(base, reference.lstrip("/")))
        if (
            path not in self.sources
            or path in self.included_paths
            or len(self.included_paths) >= _MAX_INCLUDED_FILES
        ):
            return ""
        self.included_paths.add(path)
        statements, scriptlets = [], []
        for element in _ELEMENT.finditer(self.sources[path].decode()):
            if directive := _parse_directive(element):
                statements.append(self._apply_directive(*directive, path))
            elif element["marker"] == "":
                scriptlets.append(remove_comments(element["code"]))
        page_code = " ".join(element[0] for element in _ELEMENT.finditer(self.sources[self.path].decode()))
        return "".join([*statements, *select_declarations(" ".join(scriptlets), page_code)])


def _parse_directive(element: re.Match[str]) -> tuple[str, dict[str, str]] | None:
    if element["marker"] == "@":
        return "".join(element["code"].split()[:1]), _parse_attributes(element["code"])
    if (element["tag"] or "").startswith("jsp:directive."):
        return element["tag"].rpartition(".")[2], _parse_attributes(element["attributes"])
    return None


def _parse_attributes(text: str) -> dict[str, str]:
    """`import` is the one attribute that can be repeated."""
    pairs = [(match[1], match[2][1:-1]) for match in _ATTRIBUTE.finditer(text)]
    imports = [value for name, value in pairs if name == "import"]
    return dict(pairs) | ({"import": ",".join(imports)} if imports else {})


def _translate_value(text: str) -> str:
    """Returns a Java expression for an attribute's value."""
    operands, position = [], 0
    for part in _VALUE_PART.finditer(text):
        operands.append(json.dumps(text[position : part.start()]))
        if (code := part["java"]) is not None:
            # Quotes are escaped if the first of them is.
            is_escaped = re.match(r'[^"]*\\"', code)
            operands.append(f"({remove_comments(code.replace('\\"', '"') if is_escaped else code).strip()})")
        else:
            operands += translate_expression(part["el"])
        position = part.end()
    operands.append(json.dumps(text[position:]))
    return " + ".join(operand for operand in operands if operand != '""') or '""'


def _find_web_root(path: str, sources: Mapping[str, bytes]) -> str:
    """Returns the prefix of `path` that is not part of its URL."""
    if "WEB-INF/" in path:
        return path.partition("WEB-INF/")[0]
    directory = path
    while directory := posixpath.dirname(directory):
        if f"{directory}/WEB-INF/web.xml" in sources:
            return f"{directory}/"
    return match[0] if (match := _WEB_ROOT.match(path)) else ""
