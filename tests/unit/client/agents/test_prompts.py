import pytest

from lessmore_client.agents.prompts import PromptBuilder, read_template_overrides
from lessmore_client.agents.question import Architecture, Condition, Question
from lessmore_ir.syntax.fields import SELECTOR_FIELDS
from lessmore_ir.syntax.kinds import QUERY_TYPES

ASSISTED_PROMPTS = PromptBuilder(Condition.ASSISTED)
EXAMPLES = ASSISTED_PROMPTS.example_index.examples
QUESTION = Question("Who calls Cart.empty?", ("name",))


def test_the_examples_cover_every_query_type():
    assert {example.query["query_type"] for example in EXAMPLES} == set(QUERY_TYPES)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.question)
def test_an_example_has_its_filters_in_the_order_of_the_decoding_schema(example):
    for selector in (example.query, *(value for value in example.query.values() if isinstance(value, dict))):
        filters = [name for name in selector if name in SELECTOR_FIELDS]
        assert filters == [name for name in SELECTOR_FIELDS if name in selector]


@pytest.mark.parametrize(
    ("question", "field"),
    [
        ("Which classes implement Shape?", "extends"),
        ("Show the methods that are annotated @Test.", "annotation"),
        ("Does request data reach launch without passing through a sanitiser?", "barrier"),
    ],
)
def test_the_most_similar_example_comes_last(question, field):
    assert field in ASSISTED_PROMPTS.example_index.retrieve(question, 3)[-1].query


@pytest.mark.parametrize("example_count", [0, 3, 5])
def test_assisted_architectures_get_the_same_example_questions(example_count):
    prompts = PromptBuilder(Condition.ASSISTED, example_count)
    [questions] = {
        tuple(
            prompt.text for prompt in prompts.build_messages(architecture, QUESTION) if prompt.role == "user"
        )
        for architecture in Architecture
    }
    assert len(questions) == example_count + 1


@pytest.mark.parametrize("architecture", Architecture)
def test_under_the_paper_condition_only_the_last_message_depends_on_the_question(architecture):
    prompts = PromptBuilder(Condition.PAPER)
    other_question = Question("Which conditions depend on the parameter size?", ("lineNumber",))
    assert (
        prompts.build_messages(architecture, QUESTION)[:-1]
        == prompts.build_messages(architecture, other_question)[:-1]
    )


def test_a_template_override_changes_only_the_prompts_and_hashes_that_use_it(tmp_path):
    (tmp_path / "structured.md").write_text("Costs $5. $guide", encoding="utf-16")
    prompts = PromptBuilder(Condition.ASSISTED, overrides=read_template_overrides(tmp_path))
    assert prompts.build_messages(Architecture.STRUCTURED, QUESTION)[0].text.startswith(
        "Costs $5. query_type is"
    )
    assert [
        name for name in Architecture if prompts.compute_hash(name) != ASSISTED_PROMPTS.compute_hash(name)
    ] == ["A2", "A2c"]
