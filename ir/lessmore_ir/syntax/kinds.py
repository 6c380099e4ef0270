"""The kinds of element that a query can select, and the columns that describe them."""

from dataclasses import dataclass

_LOCATION_COLUMNS = ("file", "lineNumber")
_CODE_COLUMNS = ("name", "code", "method", "class", *_LOCATION_COLUMNS)
_UNNAMED_COLUMNS = _CODE_COLUMNS[1:]


@dataclass(frozen=True)
class Kind:
    name: str
    query_type: str
    description: str
    default_columns: tuple[str, ...]


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "method",
            "methods",
            "Methods, functions and written constructors (`<init>`) of the project.",
            ("name", "class", "signature", *_LOCATION_COLUMNS),
        ),
        Kind(
            "call",
            "calls",
            "Call sites, `new` expressions (`new File`, `new byte[]`) and method references.",
            _CODE_COLUMNS,
        ),
        Kind(
            "class",
            "classes",
            "Classes, interfaces, enums, records and structs. Anonymous ones need `modifiers: anonymous`.",
            ("name", "fullName", *_LOCATION_COLUMNS),
        ),
        Kind("field", "fields", "Fields and enum constants.", ("name", "type", "class", *_LOCATION_COLUMNS)),
        Kind("parameter", "parameters", "Parameters of methods.", ("name", "type", *_CODE_COLUMNS[2:])),
        Kind(
            "variable",
            "variables",
            "Local variables and lambda parameters.",
            ("name", "type", *_CODE_COLUMNS[2:]),
        ),
        Kind(
            "assignment",
            "assignments",
            "Writes to a variable or field, named after it: `=`, `+=`, `++` and initialisers.",
            _CODE_COLUMNS,
        ),
        Kind("reference", "references", "Reads of a variable or field.", _CODE_COLUMNS),
        Kind("literal", "literals", "Strings, numbers, booleans and `null`.", ("value", *_CODE_COLUMNS[2:])),
        Kind("annotation", "annotations", "Uses of annotations.", _CODE_COLUMNS),
        Kind("return", "returns", "Return statements of methods, not of lambdas.", _UNNAMED_COLUMNS),
        Kind("throw", "throws", "Throw statements; `type` is what they throw.", ("type", *_UNNAMED_COLUMNS)),
        Kind(
            "condition", "conditions", "The tests of `if`, loops, `switch` and `?:`, so named.", _CODE_COLUMNS
        ),
        Kind(
            "statement",
            "statements",
            "`if`, `else`, `for`, `while`, `do` (all three also `loop`), `switch`, `case`, `default`, "
            "`try`, `finally`, `synchronized`, `break` and `continue`.",
            _CODE_COLUMNS,
        ),
        Kind("catch", "catches", "Catch clauses; `type` is what they catch.", ("type", *_UNNAMED_COLUMNS)),
        Kind(
            "operation",
            "operations",
            "Operators, named `+`, `==`, `cast`, `instanceof`, `?:` and so on.",
            _CODE_COLUMNS,
        ),
        Kind("import", "imports", "Imports.", ("name", *_LOCATION_COLUMNS)),
        Kind(
            "endpoint",
            "endpoints",
            "HTTP handlers (Spring, JAX-RS, servlets, ...): one row for each verb and full route.",
            ("verb", "route", "name", "class", "inputs", *_LOCATION_COLUMNS),
        ),
    )
}

DATA_FLOW = "data_flow"
QUERY_TYPES = (*(kind.query_type for kind in KINDS.values()), DATA_FLOW)

COLUMNS = {
    "name": "The simple name. A constructor is `<init>`, and a call of one `new File`.",
    "code": "The source text, on one line; of a method or class, its header. `…` marks a cut.",
    "file": "The path, relative to the project.",
    "lineNumber": "The line of the name, or else the first line.",
    "method": "The enclosing method. A lambda's body belongs to the method around it.",
    "class": "The innermost named class.",
    "package": "The package.",
    "fullName": "The qualified name; of a call, that of the method it calls.",
    "type": "The declared, returned, thrown or caught type.",
    "signature": "`name(String, int)`, of a method, of the one called, or else of the enclosing one.",
    "modifiers": "A list.",
    "annotations": "A list, as written.",
    "receiver": "The type that a call is made on, or `?` if it is unresolved.",
    "arity": "The number of parameters or arguments.",
    "arguments": "A list of a call's arguments, as written.",
    "value": "The constant value, or else the text, of what `value` filters on.",
    "lines": "The length in lines, from the name to the end.",
    "kind": "The kind.",
    "verb": "The HTTP method of an endpoint, or of the enclosing handler; `ANY` if it takes all.",
    "route": "The route of an endpoint, or of the enclosing handler.",
    "inputs": "A list of an endpoint's parameters, with their annotations.",
}

KIND_NAMES = {name: kind.name for kind in KINDS.values() for name in (kind.name, kind.query_type)}
"""Maps both the singular name of a kind and its plural query type to the singular name."""

MODIFIERS = (
    *("public", "protected", "private", "package", "static", "final", "abstract", "default"),
    *("synchronized", "native", "volatile", "transient", "sealed", "varargs", "constructor"),
    *("class", "interface", "enum", "record", "annotation", "anonymous", "local", "nested"),
    *("empty", "recursive", "field", "initialiser", "reference", "guessed", "external", "discarded"),
    "internal",
)
