"""Applies `lessmore-ignore: CHECKS REASON` comments."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

lazy from pygments.lexers import get_lexer_by_name
lazy from pygments.token import Comment

from lessmore_client.rendering.tables import format_location
from lessmore_client.scan.results import Finding, Scan

_MARKER = "lessmore-ignore"
_DIRECTIVE = re.compile(rf"{_MARKER}\b:?\s*(?P<checks>[^\s,]*(?:,\s*[^\s,]+)*)(?P<reason>.*)")


class Directive(NamedTuple):
    check_names: Sequence[str]
    reason: str


def apply_ignore_comments(scan: Scan) -> None:
    """Moves each suppressed finding from `scan.findings` to `scan.suppressed`."""

    @cache
    def get_directives(path: str, language: str) -> Mapping[int, Sequence[Directive]]:
        return parse_directives("\n".join(scan.source_files.get(path, ())), language)

    active_findings = []
    for finding in scan.findings:
        directives_by_line = get_directives(finding.row.get("file"), finding.language)
        if reason := _find_reason(
            scan, finding, directives_by_line.get(finding.row.get("lineNumber") or 0, ())
        ):
            scan.suppressed.append(replace(finding, suppression_reason=reason))
        else:
            active_findings.append(finding)
    scan.findings = active_findings


def parse_directives(source_text: str, language: str) -> Mapping[int, Sequence[Directive]]:
    """Returns the directives by the line that they apply to: their own, or the code line directly below."""
    if _MARKER not in source_text:
        return {}
    comments, code_lines = _split_comments(source_text, language)
    directives_by_line = defaultdict(list)
    for line_number, comment in comments.items():
        if match := _DIRECTIVE.search(comment):
            target_line = line_number
            while target_line in comments and target_line not in code_lines:
                target_line += 1
            check_names = [name.strip() for name in match["checks"].split(",")]
            reason = match["reason"].strip().removesuffix("*/").strip()
            directives_by_line[target_line].append(Directive(check_names, reason))
    return directives_by_line


def _split_comments(source_text: str, language: str) -> tuple[Mapping[int, str], set[int]]:
    """Returns the comment text of each line, and the lines with code. A string literal counts as code."""
    comments: defaultdict[int, str] = defaultdict(str)
    code_lines, line_number = set(), 1
    for token_type, token_text in get_lexer_by_name(language, stripnl=False).get_tokens(source_text):
        is_comment = token_type in Comment and token_type not in (Comment.Preproc, Comment.PreprocFile)
        for offset, fragment in enumerate(token_text.split("\n")):
            if fragment.strip() and is_comment:
                comments[line_number + offset] += fragment
            elif fragment.strip():
                code_lines.add(line_number + offset)
        line_number += token_text.count("\n")
    return comments, code_lines


def _find_reason(scan: Scan, finding: Finding, directives: Sequence[Directive]) -> str | None:
    name = finding.check.name
    for directive in directives:
        if name in directive.check_names and directive.reason:
            return directive.reason
    if directives:
        location, expected = format_location(finding.row), f"{_MARKER}: {name} REASON"
        scan.add_note(f"{location}: the comment does not suppress {name}. Expected `{expected}`.")
    return None
