import io

import pytest
from rich.console import Console

from lessmore_client.rendering.listings import print_listing

pytestmark = pytest.mark.anyio

MARKUP_AND_ESCAPES = "[red]a[/red] :smile: \x1b[2J \u202e"
PADDING = "        // Padding, to exceed the default size limit of read_source.\n" * 500
LONG_SOURCE = f"""\
class Far {{
    void run() {{
        String text = source();
{PADDING}\
        sink(text, "{MARKUP_AND_ESCAPES}"); // the end
    }}
}}
"""


@pytest.fixture(scope="module")
async def long_file_project(server, tmp_path_factory):
    directory = tmp_path_factory.mktemp("long_file_project")
    (directory / "Far.java").write_text(LONG_SOURCE, encoding="utf-8")
    await server.open_project(directory)
    return directory


async def render_listing(server, project, width=200, max_rows=None, **query):
    listing = await server.fetch_all_rows("structured_query", {"project": str(project), **query}, max_rows)
    console = Console(file=io.StringIO(), width=width)
    await print_listing(console, server, str(project), listing)
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


async def test_a_flow_shows_its_source_lines_under_their_files(server, shop):
    await server.open_project(shop)

    lines = await render_listing(
        server, shop, query_type="data_flow", source="request", sink="redirect", width=80
    )

    assert lines[:5] == [
        "target in AdminController.leave reaches sendRedirect in AdminController.leave",
        "             src/shop/admin/AdminController.java:45",
        'source   45  public void leave(@RequestParam("to") String target,',
        "             HttpServletResponse response) throws IOException {",
        "  sink   46  response.sendRedirect(target);",
    ]


@pytest.mark.parametrize(
    "query", [{"query_type": "data_flow", "source": "source", "sink": "sink"}, {"query_type": "calls"}]
)
async def test_code_is_not_interpreted_as_markup(server, long_file_project, query):
    lines = await render_listing(server, long_file_project, **query)

    assert any(r"[red]a[/red] :smile: \x1b[2J \u202e" in line for line in lines)


async def test_distant_steps_in_a_file_all_show_their_source_lines(server, long_file_project):
    lines = await render_listing(
        server, long_file_project, query_type="data_flow", source="source", sink="sink"
    )

    assert any(line.startswith("  sink  504") and line.endswith("// the end") for line in lines)


async def test_a_truncated_listing_reports_the_total(server, long_file_project):
    assert (await render_listing(server, long_file_project, max_rows=1, query_type="calls"))[
        -1
    ] == "1 of 2 rows"
