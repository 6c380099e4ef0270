import pytest

from docs.generate import render_pages


@pytest.mark.anyio
async def test_the_generated_references_are_up_to_date():
    for path, text in (await render_pages()).items():
        assert path.read_text(encoding="utf-8") == text, "Run `python3 run.py python docs/generate.py`."
