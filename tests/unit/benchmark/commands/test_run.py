import pytest

from lessmore_benchmark.cli import main


@pytest.fixture
def dry_run(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("LESSMORE_ENDPOINT", raising=False)

    def run(*options, expected_status=0):
        assert (
            main(["run", "--dry-run", "--results", str(tmp_path / "results.jsonl"), *options])
            == expected_status
        )
        return capsys.readouterr()

    return run


def test_a_dry_run_counts_the_papers_matrix_and_writes_nothing(dry_run, tmp_path):
    assert dry_run() == ("Trials: 720 in all, 720 to run.\n", "")
    assert not list(tmp_path.iterdir())


def test_a_dry_run_warns_of_tasks_that_the_schema_cannot_express(dry_run):
    [warning] = dry_run("--suite", "extended").err.splitlines()
    assert "A2 under the paper condition rejects the gold query of 36 of 57 tasks" in warning
    assert not dry_run("--suite", "extended", "--condition", "assisted").err
    assert (
        "A2c under the assisted"
        in dry_run("--suite=extended", "--condition=assisted", "--architecture=A2c").err
    )


@pytest.mark.parametrize(
    "option",
    [
        "--temperature=nan",
        "--temperature=-1",
        "--examples=-1",
        "--max-steps=0",
        "--request-fields=[]",
        "--request-fields={",
        '--request-fields={"model":"m"}',
    ],
)
def test_an_invalid_parameter_is_a_usage_error(dry_run, capsys, option):
    with pytest.raises(SystemExit):
        dry_run(option)
    assert f"{option.partition('=')[0]}: expected" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file_name", "message"),
    [
        ("cpgq.md", "Did you mean 'cpgql.md'"),
        (".hidden", "no prompt template"),
        ("examples.toml", "examples.toml: "),
    ],
)
def test_an_unusable_prompt_directory_is_an_error(dry_run, tmp_path, file_name, message):
    (tmp_path / file_name).write_text("Text")
    assert message in dry_run("--prompts", str(tmp_path), expected_status=2).err
