import ast
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version
from pathlib import Path

import yaml

from bundle.build import ROOT, build_bundle
from lessmore_mcp.cli import DEFAULT_PORT, build_parser


def test_the_bundle_contains_this_version_and_every_source_file(tmp_path):
    build_bundle(tmp_path / "lessmore.mcpb")
    with zipfile.ZipFile(tmp_path / "lessmore.mcpb") as bundle:
        bundle.extractall(unpacked := tmp_path / "unpacked")
    manifest = json.loads((unpacked / "manifest.json").read_text())
    assert manifest["version"] == version("lessmore")
    # Claude Desktop compares `runtimes.python` with the system's Python, although uv installs its own.
    assert "runtimes" not in manifest["compatibility"]
    assert (unpacked / manifest["server"]["entry_point"]).is_file()
    for source in ROOT.glob("*/lessmore_*/**/*.*"):
        assert (
            source.suffix == ".pyc"
            or source.read_bytes() == (unpacked / source.relative_to(ROOT)).read_bytes()
        )


def test_the_compose_file_serves_the_source_read_only_on_the_port_that_it_publishes():
    service = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]["server"]
    arguments = build_parser().parse_args(service["command"])
    source_volume = service["volumes"][0]
    assert (
        arguments.http
        and arguments.directories == [Path(source_volume["target"])]
        and source_volume["read_only"]
    )
    assert service["ports"] == [f"127.0.0.1:{DEFAULT_PORT}:{arguments.port or DEFAULT_PORT}"]


def test_every_file_requires_the_same_python_version():
    required = (ROOT / ".python-version").read_text().strip()
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert pyproject["project"]["requires-python"] == f">={required}"
    assert pyproject["tool"]["mypy"]["python_version"] == required
    assert pyproject["tool"]["ruff"]["target-version"] == f"py{required.replace('.', '')}"
    assert set(re.findall(r"FROM python:([\d.]+)", (ROOT / "docker" / "Dockerfile").read_text())) == {
        required
    }


def test_run_py_names_the_required_python_and_installs_nothing_on_an_older_one(tmp_path):
    script = Path(shutil.copy(ROOT / "run.py", tmp_path))
    ast.parse(script.read_text(), feature_version=(3, 7))
    (tmp_path / ".python-version").write_text("3.999\n")
    result = subprocess.run([sys.executable, script, "pytest"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Lessmore requires Python 3.999 or later")
    assert not (tmp_path / ".venv").exists()
