"""Files that merge by key: phrases, terms, Typst functions and references."""

import ast
import re

from laprak.workspace.cells import syntax

# A part runs from the line that names it to the next such line.
_TYPST = r"#let +([\w-]+)"
_JINJA = r"\{%-? *(?:macro|set) +(\w+)"
STARTS = {
    "frasa.md": _JINJA,
    "uraian.md": _JINJA,
    "istilah.toml": r"(\w+) *=",
    "layout.typ": _TYPST,
    "elements.typ": _TYPST,
    "references.bib": r"@\w+ *\{ *([^,\s]+)",
}


def split_parts(name: str, text: str) -> dict[str, list[tuple[int, str]]]:
    """Each key's lines, with their numbers. What precedes the first key is under ""."""
    parts: dict[str, list[tuple[int, str]]] = {"": []}
    lines, open_macros, pattern = parts[""], 0, STARTS[name.rpartition("/")[2]]
    for number, line in enumerate(text.splitlines(), start=1):
        if not open_macros and (start := re.match(pattern, line)):
            lines = parts.setdefault(start[1], [])
        lines.append((number, line))
        open_macros += sum(-1 if end else 1 for end in re.findall(r"\{%-? *(end)?macro\b", line))
    return parts


def text_of(lines: list[tuple[int, str]]) -> str:
    return "\n".join(line for _, line in lines)


def read_terms(text: str) -> tuple[dict[str, str], bool]:
    """istilah.py's table, and whether the file holds nothing else. It is read, never run."""
    terms: dict[str, str] = {}
    statements = [
        s for s in syntax(text).body if not isinstance(getattr(s, "value", s), ast.Constant)
    ]
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name("ISTILAH")], ast.Dict(keys, values)):
                terms |= {
                    str(key.value): str(value.value)
                    for key, value in zip(keys, values, strict=True)
                    if isinstance(key, ast.Constant) and isinstance(value, ast.Constant)
                }
    return terms, len(statements) == 1 and bool(terms)
