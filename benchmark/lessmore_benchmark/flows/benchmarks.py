"""The labels of OWASP Benchmark and SecuriBench Micro, read from a copy of each."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lessmore_client.errors import UserError
from lessmore_ir.presets.built_in import load_catalog
from lessmore_ir.text import decode_text

_OWASP_PRESETS = {
    "cmdi": "command",
    "crypto": "weak_cipher",
    "hash": "weak_hash",
    "ldapi": "ldap",
    "pathtraver": "path",
    "securecookie": "insecure_cookie",
    "sqli": "sql",
    "trustbound": "session",
    "weakrand": "weak_random",
    "xpathi": "xpath",
    "xss": "xss",
}
_SECURIBENCH_PRESETS = ("path", "redirect", "sql", "xss")
_LABEL_COMMENT = re.compile(r"/\*\s*(BAD|OK)\s*\*/")


@dataclass(frozen=True)
class Case:
    """A file or a line, which counts as reported if it contains a reached sink of one of the presets."""

    category: str
    presets: Sequence[str]
    file: str
    line: int | None
    is_vulnerable: bool

    @property
    def needs_flow(self) -> bool:
        return all(load_catalog()[preset].needs_flow for preset in self.presets)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Benchmark:
    name: str
    directory: Path
    sources: Sequence[str]
    cases: Sequence[Case]

    def build_queries(self) -> dict[str, dict[str, object]]:
        """Returns one query for each sink preset."""
        return {
            preset: {"query_type": "data_flow", "source": list(self.sources), "sink": preset}
            if load_catalog()[preset].needs_flow
            else {"query_type": "calls", "preset": preset}
            for preset in sorted({preset for case in self.cases for preset in case.presets})
        }


def read_benchmark(directory: Path) -> Benchmark:
    if label_files := sorted(directory.glob("expectedresults-*.csv")):
        return Benchmark(
            "OWASP Benchmark", directory, ["request"], _read_owasp_cases(directory, label_files[-1])
        )
    if (directory / "src/securibench/micro").is_dir():
        # Its authors count a servlet's initialisation parameters as untrusted too.
        return Benchmark(
            "SecuriBench Micro", directory, ["request", "environment"], _read_securibench_cases(directory)
        )
    raise UserError(
        f"{directory} is neither OWASP Benchmark (it has no expectedresults-*.csv) "
        "nor SecuriBench Micro (it has no src/securibench/micro)."
    )


def _read_owasp_cases(directory: Path, labels_path: Path) -> list[Case]:
    files = {
        file.stem: file.relative_to(directory).as_posix() for file in (directory / "src").rglob("*.java")
    }
    cases = []
    for row in csv.reader(decode_text(labels_path.read_bytes()).splitlines()):
        match row:
            case [name, category, is_vulnerable, *_] if category in _OWASP_PRESETS:
                if name not in files:
                    raise UserError(f"{labels_path} labels {name}, which is not under {directory / 'src'}.")
                presets = (_OWASP_PRESETS[category],)
                cases.append(Case(category, presets, files[name], None, is_vulnerable.lower() == "true"))
    if not cases:
        raise UserError(f"{labels_path} has no row of the form name,category,true for a known category.")
    return cases


def _read_securibench_cases(directory: Path) -> list[Case]:
    return [
        Case(
            file.parent.name,
            _SECURIBENCH_PRESETS,
            file.relative_to(directory).as_posix(),
            line_number,
            label[1] == "BAD",
        )
        for file in sorted((directory / "src/securibench/micro").rglob("*.java"))
        for line_number, line in enumerate(decode_text(file.read_bytes()).split("\n"), 1)
        if (label := _LABEL_COMMENT.search(line))
    ]
