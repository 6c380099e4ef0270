"""Runs the manual's CI job and pre-commit command in a real repository."""

import json
import os
import re
import subprocess
import sysconfig

import pytest
import yaml

from tests.support.paths import REPOSITORY_ROOT
from tests.support.scanning import build_servlet, write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs bash")

MANUAL = (REPOSITORY_ROOT / "docs" / "scanning.md").read_text("utf-8")
WORKFLOW, HOOK_CONFIG = map(yaml.safe_load, re.findall("```yaml\n(.*?)```", MANUAL, re.S))
KNOWN_FLAW = "statement.executeQuery(input);"


def test_the_ci_job_fails_on_a_new_flaw_that_the_pull_request_tries_to_exclude(tmp_path):
    repository = write_files(tmp_path / "repository", {"src/Servlet.java": build_servlet(KNOWN_FLAW)})
    environment = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "RUNNER_TEMP": str(tmp_path),
        "BASE_COMMIT": "HEAD",
    }

    def run_script(script):
        return subprocess.run(["bash", "-ec", script], cwd=repository, env=environment).returncode

    assert (
        run_script("git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm base")
        == 0
    )
    servlet = build_servlet("Runtime.getRuntime().exec(input);", KNOWN_FLAW)
    write_files(repository, {"src/Servlet.java": servlet, "lessmore.toml": 'exclude = ["src/"]'})
    (scan_step,) = [step for step in WORKFLOW["jobs"]["scan"]["steps"] if step.get("name") == "Scan"]

    assert run_script(scan_step["run"]) == 1

    results = json.loads((tmp_path / "all.sarif").read_text())["runs"][0]["results"]
    assert [(result["ruleId"], result["baselineState"]) for result in results] == [
        ("command", "new"),
        ("sql", "unchanged"),
    ]

    assert (
        run_script('git checkout -q .; rm lessmore.toml; cp "$RUNNER_TEMP/base.json" .lessmore-baseline.json')
        == 0
    )
    assert run_script(HOOK_CONFIG["repos"][0]["hooks"][0]["entry"]) == 0
