import pytest

from lessmore_ir.errors import DocumentError
from lessmore_ir.formats.config import parse_config
from lessmore_ir.presets import (
    check_project_presets,
    load_built_in_presets,
    load_project_presets,
    remove_project_sanitisers,
)

SOURCE = '[{ kind = "call", name = "receive" }]'
JAVA = load_built_in_presets("java")


def load_presets(text, language="java"):
    return load_project_presets(language, parse_config(text.encode()))


def check_presets(text, languages=("java",), queries=()):
    check_project_presets(parse_config(text.encode()), languages, queries)


def test_a_sink_is_added_to_the_built_in_sinks():
    preset = load_presets('presets.sql.sinks = [{ kind = "call", name = "größe" }]')["sql"]
    assert preset.sinks[:-1] == JAVA["sql"].sinks
    assert preset.sinks[-1].filters[0].patterns == ("größe",)
    assert (preset.cwe, preset.sanitisers, preset.sources) == (89, JAVA["sql"].sanitisers, ())


def test_a_source_of_a_built_in_check_is_added_to_the_projects_request_sources():
    presets = load_presets(
        f'presets.sql.sources = {SOURCE}\npresets.request.sources = [{{ kind = "field" }}]'
    )
    assert presets["sql"].sources[:-1] == presets["request"].sources
    assert len(presets["request"].sources) == len(JAVA["request"].sources) + 1


def test_a_check_with_built_in_sources_does_not_gain_the_request_sources():
    sources = load_presets(f"presets.path.sources = {SOURCE}", "c")["path"].sources
    assert sources[:-1] == load_built_in_presets("c")["path"].sources


def test_a_new_check_with_sources_uses_only_those():
    assert len(load_presets(f"[presets.queue]\nsources = {SOURCE}\nsinks = {SOURCE}")["queue"].sources) == 1


@pytest.mark.parametrize(
    ("name", "severity", "expected"),
    [("sql", "low", "high"), ("log", "critical", "critical"), ("new", "low", "low")],
)
def test_the_severity_of_a_built_in_preset_cannot_be_lowered(name, severity, expected):
    assert load_presets(f'presets.{name}.severity = "{severity}"')[name].severity == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('presets.a.sinks = [{ kind = "cal" }]', r"presets.a.sinks\[0\].kind: unknown kind 'cal'"),
        ('presets.a.sinks = [{ preset = "sqll" }]', "Did you mean 'sql'"),
        ('presets.a.sinks = [{ kind = "call", name = 2020-01-01 }]', "name: takes a name"),
    ],
)
def test_an_invalid_selector_is_an_error_with_its_location(text, message):
    with pytest.raises(DocumentError, match=f"lessmore.toml: .*{message}"):
        load_presets(text)


@pytest.mark.parametrize(
    ("text", "nearest"),
    [(f"presets.requests.sources = {SOURCE}", "request"), (f"presets.xs.sanitisers = {SOURCE}", "xss")],
)
def test_an_unused_preset_fails_the_scan_check_but_can_be_queried(text, nearest):
    with pytest.raises(DocumentError, match=f"Did you mean '{nearest}'"):
        check_presets(text)
    assert len(load_presets(text)) == len(JAVA) + 1


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        (f"presets.queue.sinks = {SOURCE}", []),
        (f"presets.environment.sources = {SOURCE}", []),
        (f"presets.overflow.sanitisers = {SOURCE}", []),
        (f"[presets.queue]\nsources = {SOURCE}\nquery_only = true", []),
        (f'presets.queue.sources = {SOURCE}\npresets.request.sources = [{{ preset = "queue" }}]', []),
        (
            f"presets.queue.sources = {SOURCE}",
            [{"query_type": "data_flow", "source": "queue", "sink": "sql"}],
        ),
    ],
)
def test_a_used_preset_passes_the_scan_check(text, queries):
    assert check_presets(text, queries=queries) is None


@pytest.mark.parametrize(
    "selector", ['{ kind = "parameter", inside = "endpoint" }', '{ preset = "environment" }']
)
def test_a_selector_must_be_supported_by_one_of_the_projects_languages(selector):
    text = f"presets.request.sources = [{selector}]"
    check_presets(text, ["java", "python"])
    with pytest.raises(DocumentError, match=r"presets.request.sources\[0\].* is not supported for Python"):
        check_presets(text, ["python"])


def test_a_partly_supported_selector_keeps_its_supported_alternatives():
    text = 'presets.queue.sources = [{ kind = "parameter", inside = ["endpoint", "consume"] }]'
    assert load_presets(text, "python")["queue"] == load_presets(text, "java")["queue"]


def test_removing_the_projects_sanitisers_keeps_its_sinks_and_the_built_in_sanitisers():
    sinks = f"presets.log.sinks = {SOURCE}\n"
    assert remove_project_sanitisers(
        load_presets(f"{sinks}presets.log.sanitisers = {SOURCE}"), "java"
    ) == load_presets(sinks)
