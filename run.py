"""Runs a command in this checkout's own environment, which the first use creates.

python3 run.py lessmore --help
python3 run.py pytest
"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
INSTALLED_FROM = ENVIRONMENT / "pyproject.toml"
REQUIRED_PYTHON = (ROOT / ".python-version").read_text(encoding="utf-8").strip()


def check_python_version() -> None:
    if sys.version_info < tuple(map(int, REQUIRED_PYTHON.split("."))):
        sys.exit(
            f"Lessmore requires Python {REQUIRED_PYTHON} or later, but {sys.executable} is Python "
            f"{platform.python_version()}. Install it, then run: python{REQUIRED_PYTHON} run.py ..."
        )


def install_environment() -> None:
    project = (ROOT / "pyproject.toml").read_bytes()
    if INSTALLED_FROM.exists() and INSTALLED_FROM.read_bytes() == project:
        return
    print(f"Installing Lessmore into {ENVIRONMENT} ...", file=sys.stderr)
    # An environment made by another Python version cannot be upgraded in place.
    venv.create(ENVIRONMENT, clear=True, with_pip=True)
    pip = [str(SCRIPTS / "python"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.run([*pip, "install", "--editable", f"{ROOT}[dev]"], check=True, stdout=sys.stderr)
    INSTALLED_FROM.write_bytes(project)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    check_python_version()
    install_environment()
    sys.exit(subprocess.call([str(SCRIPTS / sys.argv[1]), *sys.argv[2:]]))
