"""Computes `primaryLocationLineHash`, by which GitHub tracks an alert across commits.

The value must equal the one that GitHub's upload action computes: a polynomial hash of the first 100 UTF-16
code units from the start of the line, without spaces and tabs, followed by an occurrence number.
"""

import re
from array import array
from functools import reduce

_WINDOW_LENGTH = 100
_BASE = 37
_END_OF_FILE = "\uffff"


def hash_line(source_text: str, line_number: int) -> str | None:
    """Returns None if `source_text` has fewer than `line_number` lines."""
    text = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", source_text))
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    if line_number > len(line_starts):
        return None
    text += _END_OF_FILE + "\0" * _WINDOW_LENGTH
    windows = [
        text[start : start + _WINDOW_LENGTH].encode("utf-16-le", "surrogatepass")[: 2 * _WINDOW_LENGTH]
        for start in line_starts[:line_number]
    ]
    digest = reduce(lambda total, code_unit: (total * _BASE + code_unit) % 2**64, array("H", windows[-1]), 0)
    return f"{digest:x}:{windows.count(windows[-1])}"
