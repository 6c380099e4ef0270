"""A JSON file of named queries, which `lessmore scan --queries` runs as checks."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lessmore_client.errors import UserError
from lessmore_client.files import write_atomically
from lessmore_ir.formats.documents import Document, StrictModel, decode_document


class SavedQuery(StrictModel):
    """Every row that the query returns is a finding."""

    name: str = Field(min_length=1)
    title: str | None = None
    cwe: int | None = Field(default=None, gt=0)
    level: Literal["error", "warning", "note"] = "warning"
    query: dict[str, Any]


class SavedQueries(Document):
    queries: list[SavedQuery]

    @model_validator(mode="after")
    def _check_unique_names(self) -> Self:
        names = [saved_query.name for saved_query in self.queries]
        if duplicates := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two queries are named {duplicates[0]!r}")
        return self


def load_queries(path: Path) -> list[SavedQuery]:
    return decode_document(SavedQueries, path.read_bytes(), str(path)).queries


def save_query(
    path: Path, query: dict[str, Any], name: str | None = None, title: str | None = None
) -> SavedQuery:
    """Appends `query` to `path`, creating it if necessary. An existing query is never replaced."""
    if path.suffix.lower() != ".json":
        raise UserError(f"{path}: queries are saved as JSON, so the file's name must end in .json.")
    existing_queries = load_queries(path) if path.exists() else []
    existing_names = {saved_query.name for saved_query in existing_queries}
    if name in existing_names:
        raise UserError(f"{path} already has a query named {name!r}. Choose another name.")
    default_names = (
        f"query-{number}" for number in range(len(existing_queries) + 1, 2 * len(existing_queries) + 2)
    )
    new_query = SavedQuery(
        name=name or next(candidate for candidate in default_names if candidate not in existing_names),
        title=title,
        query=query,
    )
    document = SavedQueries(queries=[*existing_queries, new_query]).model_dump_json(
        indent=2, exclude_none=True
    )
    write_atomically(path, f"{document}\n".encode())
    return new_query
