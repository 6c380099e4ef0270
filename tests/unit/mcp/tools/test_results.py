import json
import random

import pytest

from lessmore_ir.diagnostics import ElidedValues, IneffectiveNegation
from lessmore_ir.protocol import parse_diagnostics
from lessmore_mcp.limits import MAX_RESULT_CHARACTERS
from lessmore_mcp.tools.results import ToolOutput, build_error_result, build_result


def build_random_value(rng, depth):
    size = rng.choice([0, 1, 3, 3, 3, 300] if depth else [0, 5, 5, 5, 5, 200, 30_000])
    if not depth:
        return rng.choice([rng.choice('a"\x01é') * size, 10**12, None, False])
    items = [build_random_value(rng, depth - 1 if size < 10 else 0) for _ in range(size)]
    key_length = rng.choice([1, 1, 1, 5000])
    return rng.choice([items, {f"{index:0{key_length}}": item for index, item in enumerate(items)}])


@pytest.mark.parametrize("seed", range(60))
def test_any_value_is_whole_or_fits_with_a_note(seed):
    value = build_random_value(random.Random(seed), depth=seed % 5)
    result = build_result(ToolOutput({"value": value}), untruncated=False)
    assert len(result.content[0].text) < MAX_RESULT_CHARACTERS
    assert json.loads(result.content[0].text) == result.structured_content
    is_whole = result.structured_content["value"] == value
    assert [bool(note.diagnostic.slices) for note in parse_diagnostics(result.meta)] == (
        [] if is_whole else [True]
    )


def test_the_note_gives_the_omitted_slice_of_a_list():
    numbers = list(range(10_000))
    result = build_result(ToolOutput({"value": numbers}), untruncated=False)
    [(diagnostic, message)] = parse_diagnostics(result.meta)
    start, end = map(int, diagnostic.slices[0].removeprefix("value[").removesuffix("]").split(":"))
    assert 0 < start < end < len(numbers)
    assert result.structured_content == {"value": numbers[:start] + numbers[end:], "notes": [message]}


def test_many_long_notes_are_elided():
    diagnostics = [IneffectiveNegation(str(index) * 500, None) for index in range(100)]
    result = build_result(ToolOutput({"rows": [1, 2]}, diagnostics), untruncated=False)
    assert len(result.content[0].text) < MAX_RESULT_CHARACTERS
    assert result.structured_content["rows"] == [1, 2]
    assert isinstance(parse_diagnostics(result.meta)[-1].diagnostic, ElidedValues)


def test_a_long_error_is_truncated():
    text = build_error_result("x" * 100_000, "invalid").content[0].text
    assert len(text) < MAX_RESULT_CHARACTERS
    assert text.endswith("x…")
