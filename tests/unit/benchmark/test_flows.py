import pytest

from lessmore_benchmark.cli import main
from lessmore_benchmark.flows.benchmarks import read_benchmark
from lessmore_benchmark.flows.scores import Sink, compute_score
from lessmore_client.errors import UserError


def write_file(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.fixture
def owasp(tmp_path):
    labels = (
        "# test name, category, real vulnerability, cwe\nA,sqli,true,89\nB,sqli,false,89\nC,xss,true,79\n"
    )
    write_file(tmp_path / "expectedresults-1.2.csv", labels + "D,hash,true,328\n")
    for name in "ABCD":
        write_file(tmp_path / "src" / f"{name}.java", "")
    return tmp_path


def test_a_file_counts_only_for_a_sink_of_its_own_category(owasp):
    reached = [Sink("sql", "src/A.java", 3), Sink("sql", "src/B.java", 3), Sink("sql", "src/C.java", 3)]

    score = compute_score(read_benchmark(owasp).cases, reached)

    assert [str(case) for case in score.false_negatives] == ["src/C.java", "src/D.java"]
    assert [str(case) for case in score.false_positives] == ["src/B.java"]
    assert (score.recall, score.youden_index) == pytest.approx((1 / 3, -2 / 3))


def test_a_category_without_a_flow_is_a_listing(owasp):
    queries = read_benchmark(owasp).build_queries()

    assert queries["weak_hash"] == {"query_type": "calls", "preset": "weak_hash"}
    assert queries["sql"]["query_type"] == "data_flow"


def test_a_label_without_its_file_is_an_error_and_not_a_miss(owasp):
    (owasp / "src" / "A.java").unlink()

    with pytest.raises(UserError, match="labels A, which is not under"):
        read_benchmark(owasp)


def test_a_directory_of_neither_benchmark_is_rejected(tmp_path, capsys):
    assert main(["flows", str(tmp_path)]) == 2
    assert "neither OWASP Benchmark" in capsys.readouterr().err
