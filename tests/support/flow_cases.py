"""Flow cases: programs in which the line of each sink ends with the comment `flow` or `no flow`."""

import re

from tests.support.paths import FIXTURES_DIRECTORY, REPOSITORY_ROOT

CASES_DIRECTORY = FIXTURES_DIRECTORY / "cases"

_LIMITS_FILE = REPOSITORY_ROOT / "servers/lessmore_engine/scala/dataflow/graph/Limits.scala"
_MARK = re.compile(r"(?://|#) (no )?flow$")


def select_call(name, **filters):
    return {"kind": "call", "name": name, **filters}


DEFAULT_FLOW_QUERY = {
    "query_type": "data_flow",
    "source": select_call("source"),
    "sink": select_call("sink"),
    "barrier": select_call("clean"),
}


def read_marks(project):
    """Maps the (file, line number) of each marked line to whether a flow is expected there."""
    return {
        (file.relative_to(project).as_posix(), line_number): not mark[1]
        for file in sorted(project.rglob("*.*"))
        for line_number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        if (mark := _MARK.search(line))
    }


def get_locations(rows):
    return {(row["file"], row["lineNumber"]) for row in rows}


def read_solver_limit(name):
    """The value of a constant in Limits.scala."""
    return int(re.search(rf"val {name} += ([\d_]+)", _LIMITS_FILE.read_text(encoding="utf-8"))[1])
