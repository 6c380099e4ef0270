import pytest

from lessmore_benchmark.cli import main
from lessmore_benchmark.tasks import load_suites
from lessmore_benchmark.validation import Verdict, open_corpus, validate_task
from lessmore_client.connection.session import connect

BUILT_IN = load_suites(["paper", "extended"])
FROM_MAVEN = BUILT_IN.select_tasks([name for name, corpus in BUILT_IN.corpora.items() if corpus.maven])

TASK = """
[[tasks]]
id = "{id}"
tier = "structural"
corpus = "till"
question = "Which methods are public?"
keys = ["name"]
answer = {answer}
"""
BY_CPGQL = "cpgql = 'cpg.method.internal.isPublic.nameNot(\"<init>\").name.l'\n"
BY_QUERY = 'query = { query_type = "methods", modifiers = "public" }\n'


@pytest.fixture(scope="module")
def directories():
    return FROM_MAVEN.locate_corpora({})


@pytest.fixture(scope="module")
async def connection(directories):
    async with connect(list(directories.values()), "--timeout=600") as connection:
        yield connection


@pytest.mark.anyio
@pytest.mark.parametrize(
    "task", sorted(FROM_MAVEN.tasks, key=lambda task: task.corpus), ids=lambda task: task.id
)
async def test_a_built_in_tasks_queries_give_the_answer_from_the_source(connection, directories, task):
    project = await open_corpus(connection, directories[task.corpus])

    verdicts = await validate_task(project, task)

    assert verdicts == {"cpgql": Verdict(), "query": Verdict()}


def test_the_command_distinguishes_exact_wrong_invalid_and_absent_queries(tmp_path, capsys):
    (tmp_path / "Till.java").write_text(
        "class Till { public void pay() {} public void open() {} void count() {} }"
    )
    (tmp_path / "suite.toml").write_text(
        'version = 1\ncorpora.till.folder = "."\n'
        + (TASK.format(id="right", answer=["pay", "open"]) + BY_CPGQL + BY_QUERY)
        + (TASK.format(id="wrong", answer=["pay", "count"]) + BY_QUERY)
        + (TASK.format(id="broken", answer=[]) + 'query = { query_type = "method_list" }\n')
    )

    assert main(["validate", "--suite", str(tmp_path / "suite.toml")]) == 1

    output = capsys.readouterr().out
    assert "right  till  CPGQL exact, structured query exact\n" in output
    assert (
        "wrong  till  CPGQL not given, structured query FAILED\n"
        "    structured query misses: count\n"
        "    structured query adds: open\n"
    ) in output
    assert "broken  till  CPGQL not given, structured query FAILED\n" in output
    assert "unknown query type 'method_list'" in output
    assert "Exact by structured query: 1 of 3 tasks" in output
