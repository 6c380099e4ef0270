import re

from lessmore_benchmark.cli import main

SERVLET = """\
import javax.servlet.http.*;

class Echo extends HttpServlet {
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws Exception {
        String name = request.getParameter("name");
        response.getWriter().println(name); /* BAD */
        response.getWriter().println("labelled wrongly"); /* BAD */
        response.getWriter().println("constant"); /* OK */
        response.getWriter().println(name.length()); /* OK */
    }
}
"""


def test_both_engines_are_scored_on_marked_lines(tmp_path, capsys):
    (directory := tmp_path / "src/securibench/micro/basic").mkdir(parents=True)
    (directory / "Echo.java").write_text(SERVLET)

    assert main(["flows", str(tmp_path), "--mistakes"]) == 0

    output = capsys.readouterr().out
    assert re.search(r"^Lessmore +1 of 2 +0 of 2 +50.0% +0.50 +[\d.]+ s +[\d,]+ MB", output, re.M)
    assert re.search(r"^Stock Joern +1 of 2 +1 of 2 +50.0% +0.00 +[\d.]+ s +[\d,]+ MB", output, re.M)
    assert re.findall(r"^(miss|false alarm) .*/(\S+)$", output, re.M) == [("miss", "Echo.java:7")]
