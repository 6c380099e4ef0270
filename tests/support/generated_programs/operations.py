"""The fixed classes of every generated program, and the operations on them in Java and in Python."""

from collections.abc import Callable
from operator import setitem
from typing import NamedTuple

from tests.support.generated_programs.runtime import MARKED, SHARED_STEP_COST, UNMARKED, Instance

STRING, BOX, HOLDER, BUILDER, ARRAY = "String", "Box", "Holder", "StringBuilder", "String[]"
LIST, BOX_LIST, MAP, VOID = "List<String>", "List<Box>", "Map<String, String>", "void"
FUNCTION, SUPPLIER, CONSUMER = "UnaryOperator<String>", "Supplier<String>", "Consumer<String>"

DATA_TYPES = [STRING, STRING, BOX, BOX, HOLDER, BUILDER, ARRAY, LIST, BOX_LIST, MAP]
"""A repeated type is drawn more often. None nests deeper than the solver's limits on access paths."""

FUNCTION_SIGNATURES = {FUNCTION: ([STRING], STRING), SUPPLIER: ([], STRING), CONSUMER: ([STRING], VOID)}
EXCEPTION_CLASSES = ["FirstFailure", "SecondFailure"]

PROGRAM_TEMPLATE = """\
package %(package)s;

import java.util.*;
import java.util.function.*;

class Io {
    static native String source();
    static native boolean choose();
    static String clean(String text) { return text; }
    static void sink(int id, String text) {}
}
class FirstFailure extends RuntimeException { FirstFailure(String message) { super(message); } }
class SecondFailure extends RuntimeException { SecondFailure(String message) { super(message); } }
class Statics {
    static String text = "fixed";
    static Box box = new Box("fixed", "fixed");
    static List<String> list = new ArrayList<>(List.of("fixed"));
}
class Holder {
    Box box;
    String label;
    Holder(Box box, String label) { this.box = box; this.label = label; }
    Box getBox() { return box; }
    void setBox(Box box) { this.box = box; }
}
class Box {
    String first, second;
    Box(String first, String second) { this.first = first; this.second = second; }
    String getFirst() { return first; }
    void setFirst(String first) { this.first = first; }
    Box withSecond(String second) { this.second = second; return this; }
%(Box)s
}
class SwappedBox extends Box {
    SwappedBox(String first, String second) { super(second, first); }
%(SwappedBox)s
}
class Main {
%(Main)s
}
"""


class Operation(NamedTuple):
    """`template` has its operands in evaluation order. `apply` takes the run, then their values."""

    result_type: str
    template: str
    operand_types: list[str]
    apply: Callable


def _read_field(name):
    return lambda run, instance: instance.fields[name]


def _write_field(name):
    def write(run, instance, value):
        instance.fields[name] = value
        return instance

    return write


def _append_text(run, builder, text):
    builder.append(text)
    return builder


def _create_box(class_name, first, second):
    return Instance(class_name, {"first": first, "second": second})


SOURCE = Operation(STRING, "Io.source()", [], lambda run: MARKED)
LITERAL = Operation(STRING, '"fixed"', [], lambda run: UNMARKED)

CONSTRUCTORS = [
    Operation(BOX, "new Box({}, {})", [STRING] * 2, lambda run, a, b: _create_box("Box", a, b)),
    Operation(BOX, "new SwappedBox({}, {})", [STRING] * 2, lambda run, a, b: _create_box("SwappedBox", b, a)),
    Operation(
        HOLDER,
        "new Holder({}, {})",
        [BOX, STRING],
        lambda run, box, label: Instance("Holder", {"box": box, "label": label}),
    ),
    Operation(BUILDER, "new StringBuilder({})", [STRING], lambda run, text: [text]),
    Operation(ARRAY, "new String[] {{{}, {}}}", [STRING] * 2, lambda run, *texts: list(texts)),
    Operation(LIST, "new ArrayList<String>(List.of({}, {}))", [STRING] * 2, lambda run, *texts: list(texts)),
    Operation(BOX_LIST, "new ArrayList<Box>(List.of({}))", [BOX], lambda run, box: [box]),
    Operation(
        MAP,
        'new HashMap<String, String>(Map.of("a", {}, "b", {}))',
        [STRING] * 2,
        lambda run, a, b: {"a": a, "b": b},
    ),
]

EXPRESSIONS = [
    Operation(STRING, "({} + {})", [STRING] * 2, lambda run, *texts: min(texts)),
    Operation(STRING, "{}.trim()", [STRING], lambda run, text: text),
    Operation(STRING, "Io.clean({})", [STRING], lambda run, text: UNMARKED),
    Operation(STRING, "{}.first", [BOX], _read_field("first")),
    Operation(STRING, "{}.second", [BOX], _read_field("second")),
    Operation(STRING, "{}.getFirst()", [BOX], _read_field("first")),
    Operation(STRING, "{}.label", [HOLDER], _read_field("label")),
    Operation(STRING, "{}.toString()", [BUILDER], lambda run, builder: min(builder, default=UNMARKED)),
    Operation(STRING, "{}[0]", [ARRAY], lambda run, array: array[0]),
    Operation(STRING, "{}[1]", [ARRAY], lambda run, array: array[1]),
    Operation(STRING, "{}.get(0)", [LIST], lambda run, texts: texts[0]),
    Operation(STRING, "{}.getLast()", [LIST], lambda run, texts: texts[-1]),
    Operation(STRING, 'String.join(",", {})', [LIST], lambda run, texts: min(texts)),
    Operation(STRING, '{}.get("a")', [MAP], lambda run, entries: entries["a"]),
    Operation(STRING, '{}.get("b")', [MAP], lambda run, entries: entries["b"]),
    Operation(STRING, "{}.apply({})", [FUNCTION, STRING], lambda run, function, text: function(text)),
    Operation(STRING, "{}.get()", [SUPPLIER], lambda run, function: function()),
    Operation(STRING, "Statics.text", [], lambda run: run.statics["text"]),
    Operation(STRING, "Statics.list.getLast()", [], lambda run: run.statics["list"][-1]),
    Operation(BOX, "Statics.box", [], lambda run: run.statics["box"]),
    Operation(BOX, "{}.box", [HOLDER], _read_field("box")),
    Operation(BOX, "{}.getBox()", [HOLDER], _read_field("box")),
    Operation(BOX, "{}.withSecond({})", [BOX, STRING], _write_field("second")),
    Operation(BOX, "{}.getLast()", [BOX_LIST], lambda run, boxes: boxes[-1]),
    Operation(BUILDER, "{}.append({})", [BUILDER, STRING], _append_text),
    Operation(LIST, "new ArrayList<String>({})", [LIST], lambda run, texts: list(texts)),
    Operation(BOX_LIST, "new ArrayList<Box>({})", [BOX_LIST], lambda run, boxes: list(boxes)),
]

EFFECTS = [
    Operation(VOID, "{}.first = {}", [BOX, STRING], _write_field("first")),
    Operation(VOID, "{}.second = {}", [BOX, STRING], _write_field("second")),
    Operation(VOID, "{}.setFirst({})", [BOX, STRING], _write_field("first")),
    Operation(VOID, "{}.label = {}", [HOLDER, STRING], _write_field("label")),
    Operation(VOID, "{}.box = {}", [HOLDER, BOX], _write_field("box")),
    Operation(VOID, "{}.setBox({})", [HOLDER, BOX], _write_field("box")),
    Operation(VOID, "{}.append({})", [BUILDER, STRING], _append_text),
    Operation(VOID, "{}.setLength(0)", [BUILDER], lambda run, builder: builder.clear()),
    Operation(VOID, "({})[0] = {}", [ARRAY, STRING], lambda run, array, text: setitem(array, 0, text)),
    Operation(VOID, "({})[1] = {}", [ARRAY, STRING], lambda run, array, text: setitem(array, 1, text)),
    Operation(VOID, "{}.add({})", [LIST, STRING], lambda run, texts, text: texts.append(text)),
    Operation(VOID, "{}.add(0, {})", [LIST, STRING], lambda run, texts, text: texts.insert(0, text)),
    Operation(VOID, "{}.set(0, {})", [LIST, STRING], lambda run, texts, text: setitem(texts, 0, text)),
    Operation(VOID, "{}.add({})", [BOX_LIST, BOX], lambda run, boxes, box: boxes.append(box)),
    Operation(VOID, '{}.put("a", {})', [MAP, STRING], lambda run, entries, text: setitem(entries, "a", text)),
    Operation(VOID, '{}.put("b", {})', [MAP, STRING], lambda run, entries, text: setitem(entries, "b", text)),
    Operation(VOID, "{}.accept({})", [CONSUMER, STRING], lambda run, function, text: function(text)),
    Operation(
        VOID,
        "List.copyOf({}).forEach({})",
        [LIST, CONSUMER],
        lambda run, texts, function: [function(text) for text in list(texts)],
    ),
    Operation(VOID, "Statics.text = {}", [STRING], lambda run, text: setitem(run.statics, "text", text)),
    Operation(VOID, "Statics.box = {}", [BOX], lambda run, box: setitem(run.statics, "box", box)),
    Operation(
        VOID,
        "Statics.list.add({})",
        [STRING],
        lambda run, text: run.statics["list"].append(text.add_cost(SHARED_STEP_COST)),
    ),
]
