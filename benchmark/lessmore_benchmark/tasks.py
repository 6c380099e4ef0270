"""Suites of tasks: questions about a corpus, each with its answer and the gold queries that produce it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, StrictInt, field_validator, model_validator

from lessmore_benchmark.corpora import Corpus, locate_corpus
from lessmore_benchmark.scoring import RowSet, extract_row_set
from lessmore_client.errors import UserError
from lessmore_ir.errors import describe_unknown_value
from lessmore_ir.formats.documents import Document, StrictModel, decode_document

type Tier = Literal["structural", "data_flow", "composite"]
type Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]

_BUILT_IN_DIRECTORY = Path(__file__).with_name("suites")


class _TaskDefinition(StrictModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    id: Name
    tier: Tier
    corpus: Name
    question: Annotated[str, Field(min_length=1)]
    keys: Annotated[tuple[str, ...], Field(min_length=1)]
    """The answer's columns, as `output_columns` names them."""
    answer: tuple[tuple[str | StrictInt, ...], ...]
    """The distinct rows, in any order, each with a value for every key."""
    cpgql: str | None = None
    query: dict[str, JsonValue] | None = None
    """The arguments of `structured_query`, if one call can answer the question."""

    @field_validator("answer", mode="before")
    @classmethod
    def _wrap_scalar_rows(cls, answer: object) -> object:
        if not isinstance(answer, list):
            return answer
        return [[row] if isinstance(row, str | int) else row for row in answer]

    @model_validator(mode="after")
    def _validate_row_lengths(self) -> Self:
        for row in self.answer:
            if len(row) != len(self.keys):
                raise ValueError(f"{self.id}: the row {list(row)} does not fit the keys {list(self.keys)}")
        return self


class Task(_TaskDefinition):
    suite: str

    @property
    def expected_rows(self) -> RowSet:
        return extract_row_set(self.answer, self.keys)


class _SuiteFile(Document):
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    tasks: tuple[_TaskDefinition, ...] = ()


@dataclass(frozen=True)
class Suite:
    tasks: Sequence[Task]
    corpora: Mapping[str, Corpus]

    def locate_corpora(self, local_copies: Mapping[str, Path]) -> dict[str, Path]:
        """Returns the directory of each corpus that a task uses. Downloads those that have no local copy."""
        _require_known("corpus", local_copies, self.corpora)
        names = dict.fromkeys(task.corpus for task in self.tasks)
        return {name: locate_corpus(name, self.corpora[name], local_copies.get(name)) for name in names}

    def select_tasks(self, names: Sequence[str]) -> Suite:
        """Keeps the tasks whose id, tier or corpus is in `names`. If `names` is empty, keeps all."""
        labels = {task.id: {task.id, task.tier, task.corpus} for task in self.tasks}
        _require_known("task, tier or corpus", names, set().union(*labels.values()))
        return Suite([task for task in self.tasks if not names or labels[task.id] & {*names}], self.corpora)


def load_suites(names: Iterable[str]) -> Suite:
    """Merges suites. Each name is that of a built-in suite, a TOML file, or a directory of such files."""
    suite_paths = [_BUILT_IN_DIRECTORY / "corpora.toml", *map(_resolve_suite_path, names)]
    suite_by_file = {file: path.stem for path in suite_paths for file in _list_suite_files(path)}
    corpora: dict[str, Corpus] = {}
    tasks: dict[str, Task] = {}
    for file, suite_name in suite_by_file.items():
        document = decode_document(_SuiteFile, file.read_bytes(), str(file))
        for name, corpus in document.corpora.items():
            if corpus.folder:
                directory = file.parent / corpus.folder.expanduser()
                corpus = corpus.model_copy(update={"folder": directory.resolve()})
            if corpora.setdefault(name, corpus) != corpus:
                raise UserError(f"{file}: another corpus is already named {name}.")
        for definition in document.tasks:
            if definition.id in tasks:
                raise UserError(f"{file}: another task already has the id {definition.id}.")
            tasks[definition.id] = Task(suite=suite_name, **definition.model_dump())
    if not tasks:
        raise UserError("The suite has no tasks.")
    _require_known("corpus", (task.corpus for task in tasks.values()), corpora)
    return Suite(list(tasks.values()), corpora)


def _resolve_suite_path(name: str) -> Path:
    built_in_paths = {path.name: path for path in _BUILT_IN_DIRECTORY.iterdir() if path.is_dir()}
    path = built_in_paths.get(name, Path(name))
    if not path.exists():
        raise UserError(
            f"The suite {name} is not a file, a directory or one of: {', '.join(sorted(built_in_paths))}."
        )
    return path.resolve()


def _list_suite_files(path: Path) -> list[Path]:
    return sorted(path.glob("*.toml")) if path.is_dir() else [path]


def _require_known(noun: str, names: Iterable[str], valid_names: Iterable[str]) -> None:
    choices = sorted(valid_names)
    for name in names:
        if name not in choices:
            raise UserError(describe_unknown_value(noun, name, choices))
