"""What the standard actions and JSTL's tags do, as Java statements."""

import json
from collections.abc import Mapping

_PREFIXES_BY_URI_END = {
    "/core": "c",
    ".core": "c",
    "/core_rt": "c",
    "/sql": "sql",
    ".sql": "sql",
    "/xml": "x",
    ".xml": "x",
}
_PREPARE_SQL = '((java.sql.Connection) pageContext.getAttribute("dataSource")).prepareStatement({});'
# For each tag: the attribute that it uses, and the statement that takes that attribute's value.
_STATEMENTS = {
    "jsp:include": ("page", "request.getRequestDispatcher({});"),
    "jsp:forward": ("page", "request.getRequestDispatcher({});"),
    "c:redirect": ("url", "response.sendRedirect({});"),
    "x:transform": ("xslt", "javax.xml.transform.TransformerFactory.newInstance().newTransformer({});"),
    "sql:query": ("sql", _PREPARE_SQL),
    "sql:update": ("sql", _PREPARE_SQL),
}
_VARIABLE_ATTRIBUTES = {"c:set": "value", "c:forEach": "items", "c:forTokens": "items", "c:url": "value"}

OUTPUT_STATEMENT = "out.print({});"


def get_standard_prefix(uri: str) -> str | None:
    """Returns the conventional prefix of the JSTL library that `uri` names."""
    return next((prefix for end, prefix in _PREFIXES_BY_URI_END.items() if uri.endswith(end)), None)


def translate_tag(name: str, attributes: Mapping[str, str], values: Mapping[str, str]) -> str:
    """`attributes` has each attribute's text, and `values` has a Java expression for it."""
    if name in _STATEMENTS and (attribute := _STATEMENTS[name][0]) in values:
        return _STATEMENTS[name][1].format(values[attribute])
    if name == "c:import" and "url" in values:
        content = f"new java.net.URL({values['url']}).openStream()"
        return _build_assignment(attributes).format(content) if "var" in attributes else f"{content};"
    if name == "c:out" and attributes.get("escapeXml", "true").lower() != "true":
        return "".join(OUTPUT_STATEMENT.format(values[key]) for key in ("value", "default") if key in values)
    if value := values.get(_VARIABLE_ATTRIBUTES.get(name, "")):
        return _build_assignment(attributes).format(value) if "var" in attributes or name == "c:url" else ""
    if name == "jsp:useBean" and (class_name := attributes.get("type") or attributes.get("class")):
        creation = (
            f"new {attributes['class']}()"
            if "class" in attributes
            else f"({class_name}) request.getAttribute({values.get('id')})"
        )
        return f"{class_name} {attributes.get('id')} = {creation};"
    if name == "jsp:setProperty" and (property_name := attributes.get("property", "")).isidentifier():
        parameter_name = json.dumps(attributes.get("param", property_name))
        value = values.get("value", f"request.getParameter({parameter_name})")
        return f"{attributes.get('name')}.set{property_name[0].upper()}{property_name[1:]}({value});"
    # What another tag does is unknown, but the Java in its attributes runs.
    return "".join(f"String.valueOf({values[key]});" for key, text in attributes.items() if "<%=" in text)


def get_body_statement(name: str, attributes: Mapping[str, str]) -> str | None:
    """Returns the statement that takes the values in the tag's body, unless they are output as usual."""
    if name.startswith("sql:") and name in _STATEMENTS:
        return _PREPARE_SQL
    if name == "c:set" and "var" in attributes:
        return _build_assignment(attributes)
    return "String.valueOf({});" if name in ("c:param", "sql:param", "c:out") else None


def _build_assignment(attributes: Mapping[str, str]) -> str:
    if not (variable := attributes.get("var", "")).isidentifier():
        return OUTPUT_STATEMENT
    holder = {"request": "request", "session": "session"}.get(attributes.get("scope", ""), "pageContext")
    return f'{holder}.setAttribute("{variable}", {{}});'
