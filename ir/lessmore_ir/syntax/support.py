"""Rejects the parts of a query that a language does not support, since they would silently match nothing."""

from collections.abc import Iterable

from lessmore_ir.errors import UnsupportedFeatureError
from lessmore_ir.languages import LANGUAGES, Language, get_language
from lessmore_ir.syntax.kinds import KINDS

# Columns that describe an element of another kind, and are empty in a language without that kind.
_KIND_BY_COLUMN = {"verb": "endpoint", "route": "endpoint", "inputs": "endpoint", "annotations": "annotation"}


def is_kind_supported(language: str, kind: str) -> bool:
    return KINDS[kind].query_type not in get_language(language).unsupported_query_types


def check_kind(language: str, kind: str, location: str) -> None:
    if not is_kind_supported(language, kind):
        supporting = [other for name, other in LANGUAGES.items() if is_kind_supported(name, kind)]
        raise _build_error(f"the query type `{KINDS[kind].query_type}`", language, supporting, location)


def check_column(language: str, column: str) -> None:
    name = column.rpartition(".")[2]

    def is_supported(description: Language) -> bool:
        return name not in description.unsupported_filters and (
            name not in _KIND_BY_COLUMN or is_kind_supported(description.name, _KIND_BY_COLUMN[name])
        )

    if not is_supported(get_language(language)):
        raise _build_error(f"the column `{name}`", language, filter(is_supported, LANGUAGES.values()), "")


def check_filter(language: str, kind: str, name: str, location: str) -> None:
    _check_feature("filter", "unsupported_filters", language, kind, name, location)


def check_modifier(language: str, kind: str, name: str, location: str) -> None:
    _check_feature("modifier", "unsupported_modifiers", language, kind, name, location)


def check_statement(language: str, kind: str, name: str, location: str) -> None:
    _check_feature("name", "unsupported_statements", language, kind, name, location)


def _check_feature(category: str, attribute: str, language: str, kind: str, name: str, location: str) -> None:
    def is_supported(description: Language) -> bool:
        return {name, f"{kind}.{name}"}.isdisjoint(getattr(description, attribute))

    if not is_supported(get_language(language)):
        feature = f"the {category} `{name}` of {KINDS[kind].query_type}"
        raise _build_error(feature, language, filter(is_supported, LANGUAGES.values()), location)


def _build_error(
    feature: str, language: str, supporting: Iterable[Language], location: str
) -> UnsupportedFeatureError:
    return UnsupportedFeatureError(
        location,
        f"{feature} is not supported for {get_language(language).title}. "
        f"It is supported for: {', '.join(other.title for other in supporting)}.",
    )
