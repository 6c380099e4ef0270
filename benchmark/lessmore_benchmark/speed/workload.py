"""The questions that are timed, each as a tool call and as stock CPGQL, with names from the graph."""

import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any, Literal

from lessmore_benchmark.stock.server import StockServer
from lessmore_ir.formats.documents import Document, StrictModel, parse_document

type Group = Literal["structural", "flow", "heavy flow"]
type Locations = set[tuple[str | None, int | None]]
"""An answer, as it is compared: the file and line of each row."""

_MAX_NAMES = 2000
_COLUMNS = ["code", "file", "lineNumber"]
_ROWS = ".map(n => (n.code, n.file.name.headOption, n.lineNumber))"


class Question(StrictModel):
    name: str
    group: Group = "structural"
    names: str
    tool: str = "structured_query"
    arguments: str
    stock: str
    rows: str = _ROWS
    reads_files: bool = False


class _Workload(Document):
    questions: list[Question]


@dataclass(frozen=True)
class Query:
    """A question with its names filled in."""

    question: Question
    arguments: Mapping[str, Any]
    traversal: str
    """Stock CPGQL for the rows: their text, file and line."""

    @property
    def cpgql(self) -> str:
        return f"{self.traversal}.toJson"


def load_questions(group: Group) -> list[Question]:
    file = files(__package__) / "workload.toml"
    workload = parse_document(_Workload, file.read_text(encoding="utf-8"), file.name)
    return [question for question in workload.questions if question.group == group]


class QuerySampler:
    """Samples each question's names without replacement, in a seeded order."""

    def __init__(self, stock: StockServer, root: Path, seed: int) -> None:
        self._stock, self._root, self._seed = stock, root, seed
        self._remaining_names: dict[str, Iterator[str]] = {}

    async def sample_queries(self, question: Question, count: int) -> list[Query]:
        """Returns fewer than `count` queries if the project runs out of names."""
        if question.name not in self._remaining_names:
            all_names = await self._stock.run_query(f"{question.names}.distinct.take({_MAX_NAMES}).toJson")
            # Plain identifiers need no escaping in either query language.
            usable_names = sorted(
                names for names in all_names if re.fullmatch(r"\w[\w.]*( \w+)?", names, re.ASCII)
            )
            random.Random(f"{self._seed} {question.name}").shuffle(usable_names)
            self._remaining_names[question.name] = iter(usable_names)
        return [
            _instantiate_question(question, names.split(), self._root)
            for names in islice(self._remaining_names[question.name], count)
        ]


def _instantiate_question(question: Question, names: Sequence[str], root: Path) -> Query:
    def substitute_names(template: str) -> str:
        return Template(template).substitute(dict(zip("ab", names, strict=False)), root=json.dumps(str(root)))

    columns = {"output_columns": _COLUMNS} if question.tool == "structured_query" else {}
    arguments = columns | json.loads(substitute_names(question.arguments))
    return Query(question, arguments, substitute_names(question.stock.strip() + question.rows))


def extract_row_locations(rows: Sequence[Mapping[str, Any]]) -> Locations:
    return {(row["file"], row["lineNumber"]) for row in rows}


def extract_tuple_locations(tuples: Sequence[Mapping[str, Any]]) -> Locations:
    """`toJson` writes a tuple as an object, and omits the fields that are None."""
    return {(row.get("_2"), row.get("_3")) for row in tuples}
