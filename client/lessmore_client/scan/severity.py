"""The severity scale, and its mapping to SARIF's levels and GitHub's scores."""

from typing import Literal

lazy from lessmore_ir.formats.config import Severity

type Level = Literal["note", "warning", "error"]

SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "critical")
"""In ascending order."""

SEVERITY_BY_LEVEL: dict[Level, Severity] = {"note": "low", "warning": "medium", "error": "high"}
LEVEL_BY_SEVERITY: dict[Severity, Level] = {
    "low": "note",
    "medium": "warning",
    "high": "error",
    "critical": "error",
}
SECURITY_SCORE_BY_SEVERITY: dict[Severity, str] = {
    "low": "3.0",
    "medium": "5.5",
    "high": "8.0",
    "critical": "9.5",
}
"""One score within each of the ranges by which GitHub classifies `security-severity`."""
