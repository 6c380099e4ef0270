"""Links the words of a question or query to the names in the project's graph."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lessmore_client.agents.project import Project
from lessmore_ir.syntax.kinds import KINDS
from lessmore_ir.syntax.support import is_kind_supported

_LINKED_KINDS = ("class", "method", "call", "annotation", "field", "parameter", "variable")
_MAX_WORDS = 100
_WORD = re.compile(r"[^\W\d]\w*")
# What distinguishes a name from an English word: a capital after the start of a sentence, a digit, an
# underscore, or punctuation that joins it to other code.
_IDENTIFIER = re.compile(r"\w+[A-Z\d_]\w*|(?<=[^.?!] )[A-Z]\w*|(?<=[@`])\w+|(?<=\w\.)\w+|\w+(?=\(|\.\w)")
_PATTERN_PHRASE = re.compile(
    r"\*|\b(?:(?:start|begin|end|match|contain)(?:s|es|n?ing)?|prefix|suffix|constructors?)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class LinkedNames:
    identifiers: Sequence[str]
    """The words of the text that look like names."""
    describes_pattern: bool
    """Whether the text selects names by a pattern, such as a prefix, or refers to constructors."""
    kinds_by_name: Mapping[str, Sequence[str]]
    """Each name in the graph that equals a word of the text, ignoring case, with the kinds that have it."""

    def resolve(self, word: str) -> list[str]:
        """Returns `word` if the graph has that name, and otherwise the names that differ only in case."""
        if word in self.kinds_by_name:
            return [word]
        return [name for name in self.kinds_by_name if name.lower() == word.lower()]

    def resolve_identifier(self, identifier: str) -> list[str]:
        """Like `resolve`, but a library type such as `String` does not resolve to a variable `string`."""
        return [name for name in self.resolve(identifier) if name[0].isupper() or not identifier[0].isupper()]

    @property
    def is_complete(self) -> bool:
        """Whether the text has names, and a query for it needs no others than those in the graph."""
        return (
            bool(self.identifiers)
            and not self.describes_pattern
            and all(map(self.resolve_identifier, self.identifiers))
        )

    def select_names(self, kind: str) -> list[str]:
        return [name for name, kinds in self.kinds_by_name.items() if kind in kinds]

    def format_hints(self) -> str:
        """For example, `OrderService (class), note (field, parameter)`."""
        names = dict.fromkeys(name for word in self.identifiers for name in self.resolve_identifier(word))
        return ", ".join(f"{name} ({', '.join(self.kinds_by_name[name])})" for name in names)


async def link_names(project: Project, text: str) -> LinkedNames:
    identifiers = list(dict.fromkeys(_IDENTIFIER.findall(text)))
    words = list(dict.fromkeys([*identifiers, *_WORD.findall(text)]))[:_MAX_WORDS]
    pattern = f"/(?iu)^(?:{'|'.join(words)})$/"
    kinds_by_name = defaultdict(list)
    for kind in _LINKED_KINDS if words else ():
        query = {"query_type": KINDS[kind].query_type, "name": pattern, "group_by": ["name"]}
        if is_kind_supported(project.language, kind):
            for row in (await project.call_tool("structured_query", query, untruncated=True))["rows"]:
                if _WORD.fullmatch(row["name"]):
                    kinds_by_name[row["name"]].append(kind)
    return LinkedNames(identifiers, bool(_PATTERN_PHRASE.search(text)), dict(sorted(kinds_by_name.items())))
