"""The import of C, C++ and Python."""

import pytest

from tests.engine_support import write_files

pytestmark = pytest.mark.anyio

CPP_HIERARCHY = """
struct Base { virtual void draw() {} };
namespace geometry {
struct Base { virtual void draw() {} };
struct Shape { virtual int area() { return 0; } };
struct Square : Shape { int area() override { return 1; } };
struct Local : Base { void draw() override {} };
struct Global : ::Base { void draw() override {} };
namespace solid { struct Cube : public Square { int area() override { return 6; } }; }
}
struct Qualified : geometry::Shape { int area() override { return 2; } };
using namespace geometry;
struct Imported : Shape { int area() override { return 3; } };
"""


@pytest.fixture(scope="module")
def c_project(tmp_path_factory):
    outside = write_files(
        tmp_path_factory.mktemp("outside"), {"private.h": '#define PRIVATE "kept outside"\n'}
    )
    files = {
        "include/greet.h": '#define GREETING "hello"\nvoid greet(const char *name);\n',
        "greet.c": '#include "greet.h"\nvoid greet(const char *name) { show(GREETING, name); }\n',
        "tests/check.cpp": "class Check {\n  void run() {}\n};\n",
        "shapes.cpp": CPP_HIERARCHY,
        "broken.c": "int broken(void) { return 1 +* ; }\n",
        "external.c": f'#include "{outside / "private.h"}"\nvoid use(void) {{ show(PRIVATE); }}\n',
    }
    return write_files(tmp_path_factory.mktemp("c"), files)


@pytest.fixture(scope="module")
def python_project(tmp_path_factory):
    files = {
        "shop/cart.py": "class Cart:\n    def total(self):\n        return 0\n",
        "shop/till.py": "class Till:\n    def total(self):\n        return 1\n",
        "tests/check.py": "from shop.cart import Cart\n\ndef check():\n    cart = Cart()\n    cart.total()\n",
        "tabs.py": "class Form:\n\tdef save(self, sure):\n\t\tif sure:\n\t\t\tstore()\n\t\treturn self",
        "web.py": (
            '@app.route("/ping/<host>", methods=["GET"])\n'
            "def ping(host):\n"
            '    return (a or b).post("{}".format(host).strip(), json={"a": 1}, **options())\n'
        ),
        "broken.py": "def broken():\n    return 1 +* \n",
    }
    return write_files(tmp_path_factory.mktemp("python"), files)


async def test_c_test_directories_are_imported(fetch_rows, c_project):
    assert [row["name"] for row in await fetch_rows(c_project, query_type="methods", file="tests/*")] == [
        "run"
    ]


async def test_c_headers_are_found_in_the_project_and_nowhere_else(fetch_rows, c_project):
    literals = [
        row["code"] for row in await fetch_rows(c_project, query_type="literals", output_columns=["code"])
    ]
    assert '"hello"' in literals
    assert '"kept outside"' not in literals


@pytest.mark.parametrize(
    ("overridden", "expected_classes"),
    [
        ("Shape.area", ["Square", "Cube", "Qualified", "Imported"]),
        ("geometry.Square.area", ["Cube"]),
        ("geometry.Base.draw", ["Local"]),
        ("Base.draw", ["Local", "Global"]),
    ],
)
async def test_cpp_base_classes_are_resolved_in_namespaces(
    fetch_rows, c_project, overridden, expected_classes
):
    rows = await fetch_rows(c_project, query_type="methods", overrides=overridden, output_columns=["class"])
    assert [row["class"] for row in rows] == expected_classes


async def test_a_broken_c_file_is_reported(server, c_project):
    assert (await server.open_project(c_project))["unparsed"] == ["broken.c"]


async def test_python_calls_are_linked_through_imports(fetch_rows, python_project):
    rows = await fetch_rows(python_project, query_type="methods", name="total", called_by="check")
    assert [row["file"] for row in rows] == ["shop/cart.py"]


async def test_python_decorators_are_annotations(fetch_rows, python_project):
    route = {"kind": "annotation", "name": "route", "argument": "methods", "value": "GET"}
    assert [
        row["name"] for row in await fetch_rows(python_project, query_type="methods", annotation=route)
    ] == ["ping"]


async def test_python_calls_keep_their_text(fetch_rows, python_project):
    rows = await fetch_rows(python_project, query_type="calls", method="ping", output_columns=["code"])
    assert {row["code"] for row in rows} == {
        '(a or b).post("{}".format(host).strip(), json={"a": 1}, **options())',
        '"{}".format(host).strip()',
        '"{}".format(host)',
        "options()",
    }


async def test_a_broken_python_file_is_reported(server, python_project):
    assert (await server.open_project(python_project))["unparsed"] == ["broken.py"]
