import io

from rich.console import Console

from lessmore_client.rendering.tables import render_rows

ROWS = [
    {
        "name": "executeQuery",
        "code": "statement.executeQuery(a + b)",
        "file": "src/Orders.java",
        "lineNumber": 27,
    },
    {"name": "commit", "code": None, "file": "src/Orders.java", "lineNumber": 30},
]


def render_lines(width):
    console = Console(file=io.StringIO(), width=width)
    console.print(render_rows(ROWS))
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


def test_a_narrow_table_wraps_code_and_keeps_names_whole():
    assert render_lines(width=60)[2:] == [
        "executeQuery   statement.executeQuery(a   src/Orders.java:27",
        "               + b)",
        "commit                                    src/Orders.java:30",
    ]


def test_rows_become_blocks_where_a_table_would_break_names():
    assert render_lines(width=40) == [
        "name      executeQuery",
        "code      statement.executeQuery(a + b)",
        "location  src/Orders.java:27",
        "",
        "name      commit",
        "location  src/Orders.java:30",
    ]
