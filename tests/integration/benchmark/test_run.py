import json
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pytest

from lessmore_benchmark.cli import main
from lessmore_ir.formats.trials import append_trial, deduplicate_trials, read_trials
from tests.support.http_server import run_http_server
from tests.support.scripted_model import build_error_response, build_text_response, build_tool_call_response

QUERY = {"query_type": "methods", "annotation": "PreAuthorize", "output_columns": ["name"]}
CPGQL = 'cpg.method.where(_.annotation.nameExact("PreAuthorize")).name.l'
SUITE = f"""
version = 1

[[tasks]]
id = "guarded"
tier = "structural"
corpus = "shop"
question = "What is guarded?"
keys = ["name"]
answer = ["backUp", "restart"]
cpgql = '{CPGQL}'
query = {{ query_type = "methods", annotation = "PreAuthorize", output_columns = ["name"] }}

[[tasks]]
id = "native"
tier = "structural"
corpus = "shop"
question = "What is native?"
keys = ["name"]
answer = []

[corpora.shop]
"""


@dataclass
class Experiment:
    suite: Path
    results: Path
    url: str

    def build_arguments(self, options):
        files = ["--suite", str(self.suite), "--results", str(self.results)]
        return ["run", *files, "--endpoint", self.url, *options.split()]

    def run(self, options):
        return main(self.build_arguments(options))

    @property
    def trials(self):
        return deduplicate_trials(read_trials(self.results))


@pytest.fixture
def experiment(tmp_path, shop, scripted_model):
    suite = tmp_path / "mine.toml"
    suite.write_text(f"{SUITE}folder = {json.dumps(str(shop))}\n")
    return Experiment(suite, tmp_path / "out" / "results.jsonl", scripted_model.url)


@pytest.fixture(scope="module")
def server_option(shop):
    with run_http_server(shop, token="") as url:
        yield f"--server {url}"


def respond_correctly(request):
    """Returns the next reply of a model that knows the answer, in any architecture."""
    if "tools" not in request:
        return build_text_response(
            json.dumps(QUERY) if "query_type" in request["messages"][0]["content"] else CPGQL
        )
    if request["messages"][-1]["role"] != "tool":
        return build_tool_call_response("find_methods", annotation="PreAuthorize")
    return build_text_response(
        json.dumps([row["name"] for row in json.loads(request["messages"][-1]["content"])["rows"]])
    )


def test_every_architecture_recovers_from_rate_limits_and_malformed_output(
    experiment, scripted_model, server_option, monkeypatch
):
    def script(request):
        if scripted_model.requests.count(request) == 1:
            return build_error_response(429, "Slow down, secret-key")
        is_first = request["messages"][-1]["content"].startswith("Question: What is guarded?")
        return build_text_response('<function=find_methods>{"') if is_first else respond_correctly(request)

    scripted_model.script = script
    monkeypatch.setenv("MY_KEY", "secret-key")
    options = "--model m --architecture A1 A2 A2c A3 --condition paper assisted --seed 42 --only guarded"
    assert experiment.run(f"{options} {server_option} --key-from MY_KEY") == 0
    assert len(experiment.trials) == 8
    for trial in experiment.trials:
        is_agent, metrics = trial.configuration.architecture == "A3", trial.metrics
        assert (trial.outcome, metrics.f1, trial.actual) == ("match", 1, [["backUp"], ["restart"]])
        assert metrics.exact_match is (None if is_agent else True)
        assert (metrics.model_calls, metrics.total_tokens) == ((3, 330) if is_agent else (2, 220))
        assert any("429" in event["text"] for event in trial.trace if event["kind"] == "notice")
    assert "secret-key" not in experiment.results.read_text()


def test_no_error_scores_as_an_empty_answer_and_an_infrastructure_failure_is_rerun(
    experiment, scripted_model, server_option
):
    responses = {
        "correct": build_text_response('cpg.method.hasModifier("NATIVE").name.l'),
        "incorrect": build_text_response(CPGQL),
        "empty": build_text_response(""),
        "rejected": build_text_response('new java.io.File("x").getName'),
        "unavailable": build_error_response(400, "Not served"),
    }
    scripted_model.script = lambda request: responses[request["model"]]
    options = f"--model {' '.join(responses)} --architecture A1 --seed 42 --only native {server_option}"
    assert experiment.run(options) == 1
    assert {trial.configuration.model: (trial.outcome, trial.actual) for trial in experiment.trials} == {
        "correct": ("match", []),
        "incorrect": ("wrong", [["backUp"], ["restart"]]),
        "empty": ("failed", None),
        "rejected": ("refused", None),
        "unavailable": ("infrastructure", None),
    }
    assert sum(trial.metrics.f1 for trial in experiment.trials) == 1
    scripted_model.set_responses("", "", "")
    assert experiment.run(options) == 0
    assert all(trial.is_finished for trial in experiment.trials)


def test_after_a_kill_no_trial_is_lost_and_none_repeated(experiment, scripted_model, capsys):
    options = "--model m --architecture A2 --seed 1 2 3 4 5 --only guarded --concurrency 1"
    third_trial_started, killed = threading.Event(), threading.Event()

    def script(request):
        if request["seed"] == 3:
            third_trial_started.set()
            killed.wait(120)
        return respond_correctly(request)

    scripted_model.script = script
    program = "from lessmore_benchmark.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *experiment.build_arguments(options)]) as process:
        third_trial_started.wait(120)
        process.kill()
    killed.set()
    assert len(experiment.trials) == 2
    with experiment.results.open("a") as results:
        results.write('{"version":1,"configuration":{"mod')
    assert experiment.run(options) == 0
    assert [trial.configuration.seed for trial in experiment.trials] == [1, 2, 3, 4, 5]
    assert Counter(request["seed"] for request in scripted_model.requests) == {1: 1, 2: 1, 3: 2, 4: 1, 5: 1}

    assert experiment.run(options) == 0
    assert "5 in all, 0 to run" in capsys.readouterr().out
    experiment.suite.write_text(experiment.suite.read_text().replace('"backUp", ', ""))
    assert experiment.run(options) == 2
    assert "guarded has changed" in capsys.readouterr().err


def test_an_ablation_is_applied_recorded_and_kept_apart(
    experiment, scripted_model, server_option, tmp_path, capsys
):
    (prompt_directory := tmp_path / "prompts").mkdir()
    (prompt_directory / "cpgql.md").write_text("Write CPGQL.")
    scripted_model.script = respond_correctly
    options = f"--model m --architecture A1 --seed 42 --only guarded {server_option}"
    ablation = '--temperature 0.5 --examples 0 --max-attempts 1 --request-fields {"top_k":5}'
    for extra_options in ("", "--max-output-tokens 64", f"{ablation} --prompts {prompt_directory}"):
        assert experiment.run(f"{options} {extra_options}") == 0
    request = scripted_model.requests[-1]
    assert (request["temperature"], request["top_k"], request["messages"][0]["content"]) == (
        0.5,
        5,
        "Write CPGQL.",
    )
    assert [request["max_tokens"] for request in scripted_model.requests] == [1024, 64, 1024]
    settings = [trial.configuration.settings for trial in experiment.trials]
    assert settings[0]["prompt_hash"] == settings[1]["prompt_hash"] != settings[2]["prompt_hash"]
    assert (settings[0]["lessmore"], settings[0]["concurrency"]) == (version("lessmore"), 1)

    capsys.readouterr()
    assert main(["report", str(experiment.results), "--format", "json"]) == 0
    labels = [row["Setup"] for row in json.loads(capsys.readouterr().out)["sections"]["results"]["rows"]]
    assert labels[:2] == ["m, paper condition", "m, paper condition, max_output_tokens 64"]
    assert labels[2].startswith(
        'm, paper condition, temperature 0.5, max_attempts 1, examples 0, prompt_files {"cpgql.md"'
    )


def test_a_cell_is_not_resumed_with_other_prompts(experiment, scripted_model, server_option, capsys):
    scripted_model.script = respond_correctly
    options = f"--model m --architecture A3 --only guarded {server_option} --seed 1"
    assert experiment.run(options) == 0
    [trial] = experiment.trials
    assert trial.configuration.settings["tool_mode"] == "native"
    experiment.results.write_text(experiment.results.read_text().replace(trial.prompt_hash, "0" * 12))
    assert experiment.run(options) == 0
    assert experiment.run(f"{options} 2") == 2
    assert "The prompts of A3 under the paper condition have changed" in capsys.readouterr().err


def test_rescoring_runs_the_final_query_of_a_reply_whose_draft_was_scored(
    experiment, scripted_model, server_option
):
    draft = {"query_type": "methods", "name": "search", "output_columns": ["name"]}
    scripted_model.set_responses(draft)
    assert experiment.run(f"--model m --architecture A2 --seed 42 --only guarded {server_option}") == 0
    [trial] = experiment.trials
    assert trial.outcome == "wrong"
    next(event for event in trial.trace if event["kind"] == "reply")["text"] += f" No: {json.dumps(QUERY)}"
    append_trial(path := experiment.results.with_name("draft.jsonl"), trial)

    assert main(["rescore", str(path), "--suite", str(experiment.suite)]) == 0
    assert main(["rescore", str(path.with_suffix(".rescored.jsonl"))]) == 0  # The trace now has the result.
    [rescored] = read_trials(path.with_suffix(".rescored.rescored.jsonl"))
    assert (rescored.outcome, rescored.metrics.exact_match, rescored.metrics.latency) == (
        "match",
        True,
        trial.metrics.latency,
    )
    assert len(scripted_model.requests) == 1
