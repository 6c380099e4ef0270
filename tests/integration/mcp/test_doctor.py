import pytest

from lessmore_mcp.cli import main


def parse_problems(capsys):
    lines = capsys.readouterr().out.splitlines()
    return dict(line.removeprefix("PROBLEM ").split(": ", 1) for line in lines if line.startswith("PROBLEM"))


def test_after_setup_the_doctor_reports_no_problem(shop, capsys):
    assert main(["--setup"]) == 0
    assert "The toolchain is ready" in capsys.readouterr().err
    assert (main(["--doctor", str(shop)]), parse_problems(capsys)) == (0, {})


def test_an_empty_cache_gets_the_advice_to_run_setup(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LESSMORE_HOME", str(tmp_path))
    assert main(["--doctor"]) == 1
    problems = parse_problems(capsys)
    assert list(problems) == ["Joern", "Compiled code"]
    assert all("lessmore-mcp --setup" in advice for advice in problems.values())


@pytest.mark.parametrize(
    ("setting", "value", "check", "advice"),
    [
        ("LESSMORE_HEAP_MB", "64", "Java", "raise LESSMORE_HEAP_MB"),
        ("LESSMORE_HEAP_MB", "lots", "Settings", "must be a positive number"),
        ("LESSMORE_HOME", __file__, "Cache", "Set LESSMORE_HOME"),
    ],
)
def test_an_invalid_setting_is_named(setting, value, check, advice, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(setting, value)
    assert main(["--doctor", str(tmp_path / "absent")]) == 1
    problems = parse_problems(capsys)
    assert advice in problems[check] and "absent" in problems["Directories"]
