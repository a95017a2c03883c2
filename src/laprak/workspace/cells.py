"""What a notebook cell says: its tags, its `#|` options and its code."""

import ast
import re
from collections.abc import Iterator
from typing import Any

Cell = dict[str, Any]

# "#| caption: …" speaks to the report, not to Python.
CELL_OPTION = re.compile(r"^#\| *([\w-]+) *: *(.*)\n?", re.MULTILINE)
TAGS_THAT_STEER = {"parameters", "skip-execution", "raises-exception"}
CHANGING_METHODS = {"fit", "set_params", "insert", "pop", "update"}


def tags(cell: Cell) -> list[str]:
    return cell["metadata"].get("tags", [])


def with_tags(cell: Cell, names: list[str]) -> Cell:
    return cell | {"metadata": cell["metadata"] | {"tags": names}}


def is_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code"


def options(source: str) -> dict[str, str]:
    return {key: value.strip() for key, value in CELL_OPTION.findall(source)}


def body(cell: Cell) -> str:
    return CELL_OPTION.sub("", cell["source"]) if is_code(cell) else cell["source"]


def steering(cell: Cell) -> list[str]:
    """All beside its body that decides whether and how a cell runs."""
    applies = options(cell["source"]).get("applies")
    return sorted(TAGS_THAT_STEER.intersection(tags(cell))) + ([applies] if applies else [])


def conditions(source: str) -> dict[str, list[str]]:
    """`#| applies: task=binary,multiclass cv=loo`, as a notebook's metadata would say it."""
    pairs = (pair.partition("=") for pair in options(source).get("applies", "").split())
    return {key: values.split(",") for key, _, values in pairs}


def cell_conditions(cell: Cell) -> dict[str, list[str]]:
    """A Markdown cell has no comments, so it says the same in a tag: applies:tuned=True."""
    # A tag may hold no comma, so | divides its values.
    tagged = " ".join(tag[8:].replace("|", ",") for tag in tags(cell) if tag[:8] == "applies:")
    return conditions(cell["source"] if is_code(cell) else f"#| applies: {tagged}")


def syntax(source: str) -> ast.Module:
    """Without IPython's own lines; empty for code that would not run."""
    try:
        return ast.parse(re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", source))
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def root_name(node: ast.AST) -> str | None:
    """`X` of `X.loc[rows, "a"]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def changed_names(code: ast.AST) -> Iterator[str | None]:
    """The variables that this code may assign to, or change in place."""
    for node in ast.walk(code):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            yield root_name(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            in_place = any(keyword.arg == "inplace" for keyword in node.keywords)
            if in_place or node.func.attr in CHANGING_METHODS:
                yield root_name(node.func)


def used_names(code: ast.AST) -> set[str]:
    names = (node for node in ast.walk(code) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}
