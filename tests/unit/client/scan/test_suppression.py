import pytest

from lessmore_client.scan.suppression import Directive, parse_directives

SQL = Directive(["sql"], "checked")


@pytest.mark.parametrize(
    ("language", "source_text", "expected"),
    [
        ("java", "run(a); // lessmore-ignore: sql checked\nrun(b);", {1: [SQL]}),
        ("java", "\n// lessmore-ignore: sql checked\r\n// by the gateway\r\nrun(a);\r\n", {4: [SQL]}),
        ("java", "/* lessmore-ignore: sql checked */ run(a);", {1: [SQL]}),
        ("java", "/*\n * lessmore-ignore: sql checked\n */\nrun(a);", {4: [SQL]}),
        ("java", "// lessmore-ignore: sql checked\n\nrun(a);", {2: [SQL]}),
        (
            "java",
            "// lessmore-ignore: sql, xss,log ok\nrun(a);",
            {2: [Directive(["sql", "xss", "log"], "ok")]},
        ),
        ("java", "/* lessmore-ignore: sql */\nrun(a);", {2: [Directive(["sql"], "")]}),
        ("java", 'run(a + "// lessmore-ignore: sql checked");', {}),
        ("java", 'String a = """\n// lessmore-ignore: sql checked\n"""; run(a);', {}),
        ("python", "# lessmore-ignore: sql checked\nrun(a)", {2: [SQL]}),
        ("python", 'run(a + "# lessmore-ignore: sql checked")', {}),
        ("c", "#define RUN(a) run(a) // lessmore-ignore: sql checked\nrun(b);", {1: [SQL]}),
        ("c", "int f() {\n  // lessmore-ignore: sql checked\n  run(a);\n}", {3: [SQL]}),
    ],
)
def test_a_directive_applies_to_its_own_line_or_the_one_below(language, source_text, expected):
    assert parse_directives(source_text, language) == expected
