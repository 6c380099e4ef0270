import json

import pytest

from lessmore_engine.frontends.registry import is_relevant_file, translate_sources


def translate_file(path, text):
    return dict(translate_sources("java", {path: text.encode()}))[path].decode()


@pytest.mark.parametrize(
    "prefix",
    [
        "<%-- a\ncomment --%>\n",
        "<% /* a\ncomment */ int count = 0; // another %>\n",
        '<%@ page\nimport="java.io.*,\njava.util.*" %>\n',
        '<c:out value="<%= first\n+ second %>" default="${a\n}"\nescapeXml="false"/>\n',
        "<%! int\ncount; %>${a\n}\n",
    ],
)
def test_code_stays_on_its_line(prefix):
    lines = translate_file("page.jsp", f"{prefix}<%= marker %>\n").split("\n")

    assert [index for index, line in enumerate(lines) if "marker" in line] == [prefix.count("\n")]


def test_pages_that_include_each_other_are_translated():
    sources = {
        "a.jsp": b'<%@ include file="b.jsp" %><%= name %>',
        "b.jsp": b'<%@ include file="a.jsp" %><% int name; %>',
    }

    assert b"int name;" in dict(translate_sources("java", sources))["a.jsp"]


def test_a_fragment_that_includes_itself_is_expanded_a_bounded_number_of_times():
    include = '<include refid="loop"/>'
    fragment = f'<sql id="loop">${{a}}{include * 2}</sql>'
    mapper = f'<mapper namespace="M">{fragment}<select id="find">{include}</select></mapper>'

    ((identifier, text),) = json.loads(translate_file("M.xml", mapper))["statements"]

    assert (identifier, set(text.split())) == ("M.find", {"${a}"})


def test_entities_are_not_expanded_and_the_declaration_may_be_misplaced():
    mapper = (
        '<!-- licence --><?xml version="1.0"?><!DOCTYPE mapper [<!ENTITY extra "${b}">]>'
        '<mapper namespace="M"><select id="find">${a} &extra;</select></mapper>'
    )

    assert json.loads(translate_file("M.xml", mapper))["statements"] == [["M.find", "${a}"]]


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("pom.xml", b"<project/>", False),
        ("build.xml", b'<project><mapper type="glob"/></project>', False),
        ("web.xml", "<web-app></web-app>".encode("utf-16"), True),
        ("WEB-INF/tags/menu.tag", b"", True),
        ("ui/menu.tag", b"", False),
    ],
)
def test_a_companion_file_is_recognised_by_its_content_or_directory(path, content, expected):
    assert is_relevant_file("java", path, content) == expected
