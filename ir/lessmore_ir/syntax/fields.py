"""The fields of a query. The parser, the JSON Schema and the reference are all generated from this table."""

from dataclasses import dataclass
from enum import Enum, auto

from lessmore_ir.syntax.kinds import KINDS


class FieldType(Enum):
    """The type of a field's value. The command line shows the member names as metavars."""

    NAMES = auto()
    MODIFIERS = auto()
    RANGE = auto()
    SELECTORS = auto()
    POSITIONS = auto()
    DEPTH = auto()
    WORD = auto()
    COLUMNS = auto()
    FLAG = auto()
    DEFINITIONS = auto()


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType
    description: str
    kinds: frozenset[str] = frozenset(KINDS)


def _select_kinds(kinds: str) -> frozenset[str]:
    return frozenset(kinds.split())


def _exclude_kinds(kinds: str) -> frozenset[str]:
    return frozenset(KINDS) - _select_kinds(kinds)


def _index_by_name(*fields: Field) -> dict[str, Field]:
    return {field.name: field for field in fields}


_METHOD_KINDS = "method endpoint"

# In the order of application: the cheap and selective ones first.
FILTERS = _index_by_name(
    Field(
        "name",
        FieldType.NAMES,
        "Own name: `get*`, `Statement.execute`, `new File`, `parse(String,int)`. "
        "Of an assignment or reference: the variable or `Class.field`.",
        _exclude_kinds("return throw literal"),
    ),
    Field(
        "receiver",
        FieldType.NAMES,
        "Type (or a supertype) that a call is made on, or its text: `System.out`. `?` = unresolved.",
        _select_kinds("call"),
    ),
    Field("file", FieldType.NAMES, "Scope: end of the path, `Foo.java`, `!src/test/*`."),
    Field("package", FieldType.NAMES, "Scope: `a.b`; `a.b.*` adds subpackages."),
    Field(
        "class",
        FieldType.NAMES,
        "Scope: enclosing class (`Outer.Inner` is its own).",
        _exclude_kinds("import"),
    ),
    Field(
        "method",
        FieldType.NAMES,
        "Scope: enclosing method, lambdas included.",
        _exclude_kinds("import field"),
    ),
    Field(
        "type",
        FieldType.NAMES,
        "Declared, returned, thrown or caught type, without generics: `byte[]`.",
        _exclude_kinds("class annotation statement import"),
    ),
    Field("parameter_type", FieldType.NAMES, "Has a parameter of this type.", _select_kinds(_METHOD_KINDS)),
    Field("throws", FieldType.NAMES, "Declares this exception.", _select_kinds(_METHOD_KINDS)),
    Field(
        "overrides", FieldType.NAMES, "Overrides or implements `Type.method`.", _select_kinds(_METHOD_KINDS)
    ),
    Field("verb", FieldType.NAMES, "HTTP method.", _select_kinds("endpoint")),
    Field("route", FieldType.NAMES, "Full route.", _select_kinds("endpoint")),
    Field("code", FieldType.NAMES, "Text within its code (methods, classes: header only)."),
    Field(
        "modifiers",
        FieldType.MODIFIERS,
        "ALL of: `public|protected`, `!static`, package, final, abstract, synchronized, varargs, constructor "
        "(methods include them), class, interface, enum, record, nested, anonymous, empty (body), "
        "recursive, "
        "field / initialiser (assignments, references), external / internal / discarded (calls).",
    ),
    Field(
        "arity",
        FieldType.RANGE,
        "Number of parameters or arguments: 2, `>3`, `1..3`.",
        _select_kinds(f"{_METHOD_KINDS} call annotation"),
    ),
    Field(
        "lines", FieldType.RANGE, "Length in lines.", _select_kinds(f"{_METHOD_KINDS} class statement catch")
    ),
    Field("line", FieldType.RANGE, "Line number."),
    Field(
        "annotation",
        FieldType.SELECTORS,
        "Has this annotation.",
        _select_kinds(f"{_METHOD_KINDS} class field parameter variable"),
    ),
    Field(
        "value",
        FieldType.SELECTORS,
        "An argument, operand, attribute, literal or the assigned/returned value is this constant "
        '(unquoted, or its NAME; `*` any constant, `!*` none), or selector, or just {"type":T}.',
        _select_kinds("call field variable assignment literal annotation return throw operation"),
    ),
    Field(
        "extends",
        FieldType.SELECTORS,
        "Class extends or implements it, at any depth unless `depth`.",
        _select_kinds("class"),
    ),
    Field(
        "calls",
        FieldType.SELECTORS,
        "Calls it (library methods too): finds callers.",
        _select_kinds(f"{_METHOD_KINDS} class call"),
    ),
    Field(
        "called_by",
        FieldType.SELECTORS,
        "Is called by it: finds project callees, overrides included. `!*` = never called.",
        _select_kinds(f"{_METHOD_KINDS} call"),
    ),
    Field(
        "inside",
        FieldType.SELECTORS,
        "Lies within it, e.g. `loop`, `try`, `catch`.",
        _exclude_kinds("import"),
    ),
    Field("contains", FieldType.SELECTORS, "Has it anywhere within.", _exclude_kinds("import literal")),
    Field(
        "configured_by",
        FieldType.SELECTORS,
        "Its result always gets this call before use.",
        _select_kinds("call"),
    ),
    Field(
        "flows_from",
        FieldType.SELECTORS,
        "Data from it gets here.",
        _exclude_kinds("class annotation import"),
    ),
    Field("flows_to", FieldType.SELECTORS, "Its data gets there.", _exclude_kinds("class annotation import")),
    Field("and", FieldType.SELECTORS, 'More filters, all to hold: {"calls":"a","and":{"calls":"b"}}.'),
    Field("or", FieldType.SELECTORS, "Filter objects, one to hold."),
    Field("not", FieldType.SELECTORS, "Filter objects, none to hold."),
)

COMBINATIONS = ("and", "or", "not")

# These modify the filters of the same selector.
QUALIFIERS = _index_by_name(
    Field(
        "argument",
        FieldType.POSITIONS,
        "The argument (from 1; 0 = receiver) or attribute that `value` or a sink means. "
        "Of a parameter: its position.",
        _select_kinds("call parameter annotation operation"),
    ),
    Field(
        "depth",
        FieldType.DEPTH,
        "Steps for calls/called_by (default 1) or extends; `any` = transitive.",
        _select_kinds(f"{_METHOD_KINDS} class call"),
    ),
    Field("preset", FieldType.WORD, "A named set of elements."),
)

SELECTOR_FIELDS = FILTERS | QUALIFIERS

FLOW_ROLES = ("source", "sink", "barrier", "through")
REPORTS = ("sinks", "sources", "pairs", "cleared")

FLOW_FIELDS = _index_by_name(
    Field(
        "source",
        FieldType.SELECTORS,
        "Where data starts. A call means its result, a method or endpoint its parameters. Default: any.",
    ),
    Field(
        "sink",
        FieldType.SELECTORS,
        "Where it must arrive. A call means its arguments (its receiver if it has none).",
    ),
    Field("barrier", FieldType.SELECTORS, "Sanitisers: flows through their result do not count."),
    Field("guard", FieldType.SELECTORS, "Validators: what they accept is clean."),
    Field("through", FieldType.SELECTORS, "Only flows that pass it count."),
    Field(
        "report",
        FieldType.WORD,
        "sinks (default): each reached sink with one source and path; sources: those that reach a sink; "
        "pairs: every source of every sink; cleared: sinks not reached.",
    ),
)

OUTPUT_FIELDS = _index_by_name(
    Field("output_columns", FieldType.COLUMNS, "What to show."),
    Field("distinct", FieldType.FLAG, "Drop repeated rows."),
    Field("group_by", FieldType.COLUMNS, "One row for each value of these columns, with `count`."),
    Field("count", FieldType.RANGE, "Only groups of this size: `>=3`."),
    Field("order_by", FieldType.COLUMNS, "Columns; `-count` descends. With `limit`: top N."),
    Field("define", FieldType.DEFINITIONS, "Selectors with an `id`, used as `$id`."),
)
