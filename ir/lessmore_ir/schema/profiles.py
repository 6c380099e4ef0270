"""The subsets of the query language that a model is shown: all of it, or the paper's core."""

from dataclasses import dataclass
from typing import Literal

from lessmore_ir.syntax.fields import FLOW_FIELDS, OUTPUT_FIELDS, SELECTOR_FIELDS
from lessmore_ir.syntax.kinds import COLUMNS, DATA_FLOW, KINDS

ProfileName = Literal["core", "full"]


@dataclass(frozen=True)
class Profile:
    listed_kinds: tuple[str, ...]
    flow_kinds: tuple[str, ...]
    fields: tuple[str, ...]
    columns: tuple[str, ...]
    allows_nesting: bool
    """Whether a relation takes selectors as well as names."""

    @property
    def query_types(self) -> list[str]:
        return [*(KINDS[kind].query_type for kind in self.listed_kinds), DATA_FLOW]


PROFILES: dict[ProfileName, Profile] = {
    "full": Profile(
        listed_kinds=tuple(KINDS),
        flow_kinds=tuple(KINDS),
        fields=(*SELECTOR_FIELDS, *FLOW_FIELDS, *OUTPUT_FIELDS),
        columns=tuple(COLUMNS),
        allows_nesting=True,
    ),
    "core": Profile(
        listed_kinds=("method", "call", "class", "assignment"),
        flow_kinds=("parameter", "call", "condition"),
        fields=(
            *("name", "class", "method", "type", "parameter_type", "modifiers", "annotation"),
            *("extends", "calls", "called_by", "depth", "source", "sink", "barrier", "report"),
            "output_columns",
        ),
        columns=(
            *("name", "code", "file", "lineNumber", "method", "class"),
            *("fullName", "type", "signature", "annotations"),
        ),
        allows_nesting=False,
    ),
}
