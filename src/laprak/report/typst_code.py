"""Python values as Typst code. Text always goes in as a string, so it can never become markup."""

import re
from collections.abc import Iterable, Mapping

# A run this long without a space gets break points, or it could leave the page.
LONG_WORD = 30
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


class Code(str):
    """Already Typst."""


def string(value: str) -> str:
    escaped = _CONTROL.sub("", value).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + escaped.replace("\n", "\\n").replace("\t", "\\t") + '"'


def literal(value: object) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return string(value)
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return (
            "(" + (", ".join(f"{string(k)}: {literal(v)}" for k, v in value.items()) or ":") + ")"
        )
    if isinstance(value, Iterable):
        return "(" + "".join(f"{literal(item)}," for item in value) + ")"
    return repr(value)


def content(markup: str) -> Code:
    return Code(f"[{markup}]")


def call(function: str, *arguments: object, **named: object) -> str:
    listed = [*map(literal, arguments), *(f"{key}: {literal(v)}" for key, v in named.items())]
    return f"#{function}({', '.join(listed)})"


def text(value: str, longest: int = LONG_WORD) -> str:
    parts = re.split(rf"(\S{{{longest + 1},}})", value)
    return "".join(
        call("long-word", part) if at % 2 else "#" + string(part)
        for at, part in enumerate(parts)
        if part
    )


def labelled(markup: str, label: str | None) -> str:
    return markup + call("label", label) if label else markup


def reference(label: str) -> str:
    return call("ref", Code(f"label({string(label)})"))
