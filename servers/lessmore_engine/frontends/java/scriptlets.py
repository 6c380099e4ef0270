"""Operations on the fragments of Java in a page, which need not parse on their own."""

import re

_LITERAL_OR_COMMENT = re.compile(
    r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|(//[^\n]*|/\*.*?\*/)', re.DOTALL
)
_STATEMENT_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{}();]""")
_DECLARATION = re.compile(
    r"\s*(?:final\s+)?(?!else\b)[\w$.]+(?:<[^=;]*>)?(?:\[\])*\s+([\w$]+)\s*(?:=.*)?;", re.DOTALL
)


def select_declarations(code: str, page_code: str) -> list[str]:
    """Returns the top-level declarations in `code` that `page_code` needs, directly or through others."""
    declarations, depth, start = [], 0, 0
    for token in _STATEMENT_TOKEN.finditer(code):
        depth += (token[0] in "{(") - (token[0] in "})")
        if depth == 0 and token[0] in ";}":
            declarations.append(_DECLARATION.fullmatch(code, start, token.end()))
            start = token.end()
    used_names, selected = set(re.findall(r"[\w$]+", page_code)), []
    for declaration in reversed(declarations):
        if declaration and declaration[1] in used_names:
            selected.append(declaration[0].replace("\n", " "))
            used_names.update(re.findall(r"[\w$]+", declaration[0]))
    return selected[::-1]


def remove_comments(code: str) -> str:
    """A line comment would hide the code that follows the element on the same line."""
    return _LITERAL_OR_COMMENT.sub(
        lambda match: " " + "\n" * match[1].count("\n") if match[1] else match[0], code
    )
