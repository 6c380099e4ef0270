"""Worked examples, each solved in the form of every architecture, and their retrieval for a question."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from lessmore_ir.formats.documents import Document, StrictModel, parse_document
from lessmore_ir.syntax.kinds import KINDS

_SENTENCE_START = re.compile(r"(?:^|[.?!]\s+)[A-Z]")
_WORD = re.compile(r"@?\w+(?:\.\w+)*")
# In so small a collection, these words are rare enough to receive a high weight.
_STOP_WORD = re.compile(
    "a|all|an|and|any|are|as|at|be|by|can|code|do|does|each|every|find|for|give|has|have|in|is|it|its|list|of"
    "|on|or|project|show|that|the|their|there|this|to|what|which|with"
)
_MODIFIER = re.compile("public|protected|private|static|final|abstract|synchronized|native")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_KIND_STEMS = frozenset(_SUFFIX.sub("", kind) for kind in KINDS)


class Example(StrictModel):
    question: str
    keys: tuple[str, ...]
    query: dict[str, Any]
    cpgql: str
    finder: str | None = None
    """The tool that takes the query's filters as its arguments, if there is one."""
    generic: bool = False
    """Whether the `paper` condition shows it to A1, for every question."""

    def build_query(self, with_columns: bool) -> dict[str, Any]:
        needs_columns = with_columns and "group_by" not in self.query
        return self.query | ({"output_columns": self.keys} if needs_columns else {})

    def build_action(self) -> dict[str, Any]:
        if not self.finder:
            return {"tool": "run_custom_query", "arguments": {"query": self.cpgql}}
        filters = {name: value for name, value in self.query.items() if name not in ("query_type", "report")}
        return {"tool": self.finder, "arguments": filters}


class _ExampleFile(Document):
    examples: tuple[Example, ...]


class ExampleIndex:
    """Ranks examples by the cosine similarity of TF-IDF vectors."""

    def __init__(self, text: str, file_name: str) -> None:
        self.examples = parse_document(_ExampleFile, text, file_name).examples
        term_sets = [_extract_terms(example.question) for example in self.examples]
        self._document_frequencies = Counter(term for terms in term_sets for term in terms)
        self._vectors = list(map(self._build_vector, term_sets))

    def retrieve(self, question: str, count: int) -> Sequence[Example]:
        """The most similar example comes last, next to the question."""
        query_vector = self._build_vector(_extract_terms(question))

        def compute_similarity(index: int) -> float:
            return sum(weight * query_vector.get(term, 0) for term, weight in self._vectors[index].items())

        ranking = sorted(range(len(self.examples)), key=compute_similarity)
        return [self.examples[index] for index in ranking[max(0, len(ranking) - count) :]]

    def _build_vector(self, terms: set[str]) -> dict[str, float]:
        frequencies = self._document_frequencies
        weights = {
            term: math.log(len(self.examples) / frequencies[term])
            for term in sorted(terms)
            if term in frequencies
        }
        norm = math.hypot(*weights.values()) or 1
        return {term: weight / norm for term, weight in weights.items()}


def _extract_terms(text: str) -> set[str]:
    """Unigrams, bigrams, and the first kind mentioned, which is usually the kind of the answer's rows."""
    words = _WORD.findall(_SENTENCE_START.sub(lambda start: start[0].lower(), text))
    terms = [_normalise_word(word) for word in words if not _STOP_WORD.fullmatch(word)]
    row_kind = next((term for term in terms if term in _KIND_STEMS), "")
    return {*terms, *map(" ".join, pairwise(terms)), f"asks for {row_kind}"}


def _normalise_word(word: str) -> str:
    """Names differ between projects, so each is replaced by a placeholder for its form."""
    if word.startswith("@"):
        return "@Annotation"
    if _MODIFIER.fullmatch(word):
        return "modifier"
    if "." in word:
        return "Type.member"
    if word.islower() or word.isupper():
        return _SUFFIX.sub("", word.lower())
    return "Type" if word[0].isupper() else "someMember"
