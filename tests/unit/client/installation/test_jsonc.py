import json
import random

import pytest

from lessmore_client.installation.jsonc import parse_text, set_value


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("", '{\n  "a": {\n    "b": 1\n  }\n}\n'),
        ("// none yet", '// none yet\n{\n  "a": {\n    "b": 1\n  }\n}\n'),
        ('{\n\t"a": {}\n}', '{\n\t"a": {\n\t\t"b": 1\n\t}\n}'),
        (
            '{\r\n "a": {\r\n  "x": 0 // why\r\n }\r\n}',
            '{\r\n "a": {\r\n  "x": 0, // why\r\n  "b": 1\r\n }\r\n}',
        ),
        ('{\n "a": {\n  "x": "//", /* } */\n },\n}', '{\n "a": {\n  "x": "//", /* } */\n  "b": 1\n },\n}'),
        ('{"a": {/* "b": 2 */ "b": [3,], "c": 1.50}}', '{"a": {/* "b": 2 */ "b": 1, "c": 1.50}}'),
        ('{"a": {"b": 2}, "a": {"b": 3}}', '{"a": {"b": 2}, "a": {"b": 1}}'),
    ],
)
def test_only_the_value_changes(original, edited):
    assert set_value(original, ["a", "b"], 1) == edited


def test_inserting_into_a_random_document_preserves_its_text():
    generator = random.Random(1)

    def generate_trivia():
        return generator.choice(["", " ", "\n  ", "\r\n\t", ' // a, "}\n', "/* ,] // */"])

    def serialize_value(value):
        if not isinstance(value, dict):
            return json.dumps(value)
        members = [
            f'{generate_trivia()}"{key}"{generate_trivia()}:{generate_trivia()}{serialize_value(inner)}{generate_trivia()}'
            for key, inner in value.items()
        ]
        return (
            "{"
            + ",".join(members)
            + generator.choice(["", ","] if members else [""])
            + generate_trivia()
            + "}"
        )

    def generate_members():
        values = ["http://x/*", 'a\\",}', [1, {}], None, {}, {"b": 2}]
        return {key: generator.choice(values) for key in generator.sample("xyz", generator.randrange(4))}

    for _ in range(500):
        document = generate_members() | generator.choice([{}, {"a": generate_members()}]) | generate_members()
        original = generate_trivia() + serialize_value(document) + generate_trivia()
        edited = set_value(original, ["a", "b"], [1])
        assert parse_text(edited) == document | {"a": document.get("a", {}) | {"b": [1]}}
        remaining_characters = iter(edited)
        assert all(character in remaining_characters for character in original if not character.isspace())


@pytest.mark.parametrize(
    ("text", "message"),
    [('{\n/* x\n */ "a" 1}', "line 3"), ("[]", "the top level is not"), ('{"a": []}', "a is not an object")],
)
def test_an_uneditable_document_is_rejected(text, message):
    with pytest.raises(ValueError, match=message):
        set_value(text, ["a", "b"], 1)
