import csv
import io
import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from lessmore_benchmark.cli import main
from tests.support.trial_factory import build_trial, write_trials

MARKUP = "=1+1 <script>x</script> [red][a](http://b) | *c* \x1b[2J"


@pytest.fixture
def results_path(tmp_path):
    return tmp_path / "results.jsonl"


@pytest.fixture
def run_report(results_path, capsys):
    def run(trials, *options, expected_status=0):
        write_trials(results_path, *trials)
        assert main(["report", str(results_path), *options]) == expected_status
        output = capsys.readouterr()
        return output.err if expected_status else output.out

    return run


def test_the_terminal_report_fits_80_columns(run_report, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    output = run_report(
        [
            build_trial("S01", name, condition=condition)
            for name in ("A1", "A2c", "A3")
            for condition in ("paper", "assisted")
        ]
    )
    assert "\n  A2c vs unassisted  +0.0  -92.4  +92.4      1    0     0  1.000  1.000\n" in output
    assert all(f"{title}." in output for title in ("Table 1", "Table 3", "Figure 3", "Figure 5"))
    assert f"\n{'':42}" in output.partition("2. A2 gains")[2].partition("Figure 3")[0]


def test_model_output_stays_text_in_every_format(run_report, tmp_path):
    trials = [build_trial(outcome="failed", model=MARKUP, error=MARKUP, query=MARKUP)]
    escaped = MARKUP.replace("\x1b", "\\x1b")
    assert escaped in run_report(trials, "--output", str(tmp_path))

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "&lt;path" not in page
    assert f"{escaped}, paper condition" in ElementTree.parse(tmp_path / "tokens.svg").getroot().itertext()
    assert (
        json.loads((tmp_path / "report.json").read_text())["sections"]["errors"]["rows"][0]["Error"] == MARKUP
    )

    tokens = MarkdownIt().enable("table").parse(run_report([], "--format", "markdown", "--only", "errors"))
    last_cell = [token for token in tokens if token.children][-1]
    assert [(part.type, part.content) for part in last_cell.children] == [("text", escaped)]

    [row] = csv.DictReader(io.StringIO(run_report([], "--format", "csv", "--only", "trials")))
    assert row["model"] == row["error"] == row["query"] == f"'{escaped}"


def test_model_output_stays_text_in_latex(run_report):
    trials = [build_trial(outcome="failed", error="\\input{x} $a_1$ & 5% ^^5c ~ #1 [é]\x1b")]
    assert (
        r"A2 & 1 & \textbackslash{}input\{x\} \$a\_1\$ \& 5\% \textasciicircum{}\textasciicircum{}5c "
        r"\textasciitilde{} \#1 {[}{[}U+00E9{]}{]}{[}U+001B{]} \\"
    ) in run_report(trials, "--format", "latex", "--only", "errors")


def test_latex_has_a_table_for_each_section(run_report):
    output = run_report([build_trial(), build_trial("S02", outcome="wrong")], "--format", "latex")
    assert r"A2 & 2 & 50.0 & 9.5 & 90.5 & 100.0 & 0.0 & 50.0 & 0.50 \\" in output
    assert output.isascii()
    section_count = len(json.loads(run_report([], "--format", "json"))["sections"])
    assert output.count(r"\begin{longtable}") == output.count(r"\end{longtable}") == section_count


@pytest.mark.parametrize("format_name", ["csv", "json"])
def test_csv_and_json_have_plain_numbers_and_their_source(run_report, format_name):
    output = run_report([build_trial(), build_trial("S02", outcome="wrong")], "--format", format_name)
    rows = (
        csv.DictReader(io.StringIO(output))
        if format_name == "csv"
        else json.loads(output)["sections"]["results"]["rows"]
    )
    assert [(row["Source"], float(row["Match"])) for row in rows][:2] == [
        ("measured", 50),
        ("paper", pytest.approx(43.3)),
    ]


def test_no_trials_or_an_unknown_section_is_an_error(run_report):
    assert "no trials" in run_report([], expected_status=2)
    assert "It has: results," in run_report([build_trial()], "--only", "table1", expected_status=2)


@pytest.mark.parametrize("separator", [b"\r", b""], ids=["CR line ends", "joined lines"])
def test_every_trial_is_reported_whatever_separates_them(run_report, results_path, separator):
    write_trials(results_path, *(build_trial(seed=seed) for seed in range(3)))
    results_path.write_bytes(results_path.read_bytes().replace(b"\n", separator))
    assert "Trials: 3." in run_report([])


@pytest.mark.parametrize("command", [["report"], ["rescore"], ["run", "--dry-run", "--model=m", "--results"]])
def test_a_damaged_line_stops_every_command_that_reads_results(results_path, capsys, command):
    results_path.write_text('{"version":1,"configuration":{"mod\n')
    write_trials(results_path, build_trial())
    assert main([*command, str(results_path)]) == 2
    assert "line 1 is not JSON" in capsys.readouterr().err
