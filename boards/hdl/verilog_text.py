"""Finding things in Verilog source by its text alone."""

import re

_STRING = r'"(?:\\.|[^"\\\n])*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)


def without_comments(text: str) -> str:
    """What stands in quotes is no comment."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text)


def verilog_modules(text: str) -> dict[str, str]:
    """The text of each module, by its name."""
    code = _STRING_OR_COMMENT.sub(" ", text)
    pattern = r"\bmodule\s+(?:automatic\s+)?\\?([\w$]+).*?\bendmodule\b"
    return {module[1]: module[0] for module in re.finditer(pattern, code, re.DOTALL)}


def units_declared(text: str) -> set[str]:
    pattern = r"(?m)^[ \t]*(?:module|package|interface)\s+(?:automatic\s+)?(\w+)"
    return set(re.findall(pattern, text))


def units_named(text: str) -> list[str]:
    """Names that stand where a package's, a module's or an interface's does."""
    pattern = r"\b(\w+)(?=\s*(?:::|#)|\.\w+\s+\w|\s+[\w`\\]+\s*[(\[])"
    return sorted(set(re.findall(pattern, without_comments(text))))
