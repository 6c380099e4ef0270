import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import REPOSITORY_ROOT

PAGES = [*REPOSITORY_ROOT.glob("*.md"), *REPOSITORY_ROOT.glob("docs/*.md")]
COMMANDS = re.findall(
    r"^(?:python3 run.py )?(lessmore \w+ examples/.*)",
    (REPOSITORY_ROOT / "README.md").read_text("utf-8"),
    re.M,
)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_of_the_readme_gives_a_result(command):
    program, *arguments = shlex.split(command, comments=True)
    process = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=REPOSITORY_ROOT,
        capture_output=True,
        text=True,
    )
    assert process.returncode == (1 if "scan" in arguments else 0), process.stderr
    assert re.search("findByCustomer|supplierPrices", process.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"\]\((?!http)([^)#\s]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
