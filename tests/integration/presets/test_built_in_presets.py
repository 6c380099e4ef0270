"""In `fixtures/vulnerable`, each line that a preset must report ends in a comment with the preset's name."""

import re

import pytest

from lessmore_ir.languages import LANGUAGES
from lessmore_ir.presets import load_built_in_presets
from lessmore_ir.syntax.kinds import KINDS
from tests.support.paths import FIXTURES_DIRECTORY

pytestmark = pytest.mark.anyio

CHECKS = [
    (language, name)
    for language in LANGUAGES
    for name, preset in load_built_in_presets(language).items()
    if preset.sinks
]


def find_marked_lines(directory, preset_name):
    return {
        (path.name, line_number)
        for path in directory.glob("*.*")
        for line_number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if re.search(rf" (//|#) {preset_name}$", line)
    }


@pytest.mark.parametrize(("language", "name"), CHECKS)
async def test_a_preset_reports_exactly_the_marked_lines(fetch_rows, language, name):
    directory = FIXTURES_DIRECTORY / "vulnerable" / language
    preset = load_built_in_presets(language)[name]
    if preset.needs_flow:
        source = name if preset.sources else "request"
        rows = await fetch_rows(directory, query_type="data_flow", source=source, sink=name)
    else:
        query_types = {KINDS[sink.kind].query_type for sink in preset.sinks}
        rows = [
            row
            for query_type in query_types
            for row in await fetch_rows(directory, query_type=query_type, preset=name)
        ]
    assert rows
    assert {(row["file"], row["lineNumber"]) for row in rows} == find_marked_lines(directory, name)
