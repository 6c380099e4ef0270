"""The arguments of the tools, except for the fields of the query language."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from lessmore_ir.formats.documents import StrictModel
from lessmore_ir.languages import LANGUAGES

_FLOW_SELECTOR_SCHEMAS = [
    {"type": "string"},
    {"type": "array", "items": {"type": "string"}},
    {"type": "object"},
]

# Not `type` statements, which pydantic turns into `$ref`. Some hosts reject that keyword.
NamePatterns = str | list[str] | None
FlowSelector = Annotated[str | list[Any] | dict[str, Any], WithJsonSchema({"anyOf": _FLOW_SELECTOR_SCHEMAS})]
LanguageName = Annotated[str, WithJsonSchema({"enum": list(LANGUAGES), "type": "string"})]


class ProjectArguments(StrictModel):
    project: str | None = None


class PageArguments(ProjectArguments):
    limit: Annotated[int | None, Field(ge=1)] = None
    cursor: str | None = None


class OpenProjectArguments(StrictModel):
    path: Annotated[str | None, Field(description="A served directory, a subdirectory, or a cpg.bin.")] = None
    language: Annotated[LanguageName | None, Field(description="If there are several.")] = None


class FindMethodsArguments(PageArguments):
    name: NamePatterns = None
    class_: Annotated[NamePatterns, Field(alias="class")] = None
    annotation: NamePatterns = None
    modifiers: NamePatterns = None
    file: NamePatterns = None


class FindCallsArguments(PageArguments):
    name: NamePatterns = None
    receiver: NamePatterns = None
    method: NamePatterns = None
    class_: Annotated[NamePatterns, Field(alias="class")] = None
    file: NamePatterns = None


class TraceDataFlowArguments(PageArguments):
    source: FlowSelector
    sink: FlowSelector
    barrier: FlowSelector | None = None


class FindReachableByArguments(PageArguments):
    sink: FlowSelector
    source: FlowSelector | None = None


class RunCpgqlArguments(ProjectArguments):
    query: str


class RunCustomQueryArguments(PageArguments):
    query: str


class ReadSourceArguments(ProjectArguments):
    method: Annotated[str | None, Field(description="`name` or `Class.name`.")] = None
    file: str | None = None
    start_line: Annotated[int | None, Field(ge=1)] = None
    end_line: Annotated[int | None, Field(ge=1)] = None
