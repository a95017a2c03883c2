"""Moves a copy of a stock notebook forward: today's cells, with all that the student did."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

from laprak import __version__
from laprak.workspace.cells import (
    CELL_OPTION,
    Cell,
    body,
    changed_names,
    is_code,
    options,
    syntax,
    tags,
    used_names,
    with_tags,
)
from laprak.workspace.notebook_file import Notebook
from laprak.workspace.releases import CellDigest, Release, cell_digest, releases

RETIRED_NAMES = Path(__file__).with_name("retired_names.toml")


def release_of(notebook: Notebook) -> Release:
    """The one that wrote this copy: as stamped, or else the newest that it resembles most."""
    if stamped := releases().get(notebook.options.get("release", "")):
        return stamped

    def likeness(release: Release) -> int:
        cells = release.notebooks.get(notebook.stock or "", {})
        bodies = {digest.body for digest in notebook.digests.values()}
        return sum(
            2 * (digest.body in bodies) - (id_ not in notebook.digests)
            for id_, digest in cells.items()
        )

    return max(reversed(releases().values()), key=likeness)


def bring_forward(own: Notebook, stock: Notebook) -> Notebook:
    release = release_of(own)
    before = release.notebooks.get(stock.name, {})
    cells = _with_stock_ids(own, before)
    if release.version != __version__:
        cells = _merge(cells, stock.cells, before, release.version)
        cells = _with_retired_names(cells, _retired().get(release.version, {}), stock.name)
    options = stock.options | {"release": __version__}
    return replace(own, cells=cells, options=options, stock_parameters=tuple(stock.parameters))


def _with_stock_ids(own: Notebook, before: dict[str, CellDigest]) -> list[Cell]:
    """Some editors, and cutting and pasting, give a cell a new id."""
    lost = {digest.body: id_ for id_, digest in before.items() if id_ not in own.digests}
    return [
        cell if cell["id"] in before else cell | {"id": lost.pop(digest.body, cell["id"])}
        for cell, digest in zip(own.cells, own.digests.values(), strict=True)
    ]


def _merge(
    own: list[Cell], today: list[Cell], before: dict[str, CellDigest], version: str
) -> list[Cell]:
    """A cell that was split since lives on as a family: 04-04 became 04-04a, 04-04b and 04-04."""
    families: dict[str, list[Cell]] = {}
    # Each wholly new cell, under the old one that it follows.
    followers: dict[str | None, list[Cell]] = {}
    last = None
    for cell in today:
        if parent := next((id_ for id_ in before if cell["id"].startswith(id_)), None):
            families.setdefault(last := parent, []).append(cell)
        else:
            followers.setdefault(last, []).append(cell)
    present, anchor = {cell["id"] for cell in own}, None
    for id_ in before:
        if id_ in present:
            anchor = id_
        else:
            followers.setdefault(anchor, []).extend(followers.pop(id_, []))
    merged = followers.get(None, [])
    for cell in own:
        if cell["id"] in before:
            merged += _forward(cell, before[cell["id"]], families.get(cell["id"], []), version)
        else:
            merged.append(_written_for(version, cell))
        merged += followers.get(cell["id"], [])
    return merged


def _forward(cell: Cell, released: CellDigest, family: list[Cell], version: str) -> list[Cell]:
    around = _lines_around(cell, released)
    if around is None:
        return [_written_for(version, cell)]
    digest = cell_digest(cell)
    if digest.options != released.options:
        family = [_with_options(one, options(cell["source"])) for one in family]
    if digest.tags != released.tags:
        family = [with_tags(one, tags(cell)) for one in family]
    above, below = (
        [
            _written_for(
                version, with_tags(cell, []) | {"id": f"{side}-{cell['id']}", "source": text}
            )
        ]
        if text.strip()
        else []
        for side, text in zip(("above", "below"), around, strict=True)
    )
    return [*above, *family, *below]


def _lines_around(cell: Cell, released: CellDigest) -> tuple[str, str] | None:
    """What was typed above and below the stock code; None if that code itself was changed."""
    if cell_digest(cell).body == released.body:
        return "", ""
    lines = body(cell).splitlines() if is_code(cell) and "parameters" not in tags(cell) else []
    for start, end in combinations(range(min(len(lines), 60) + 1), 2):
        if cell_digest(cell | {"source": "\n".join(lines[start:end])}).body == released.body:
            around = "\n".join(lines[:start]), "\n".join(lines[end:])
            stands_alone = (
                syntax(text).body or not re.sub(r"#.*", "", text).strip() for text in around
            )
            return around if all(stands_alone) else None
    return None


def _with_options(cell: Cell, own: dict[str, str]) -> Cell:
    stock = options(cell["source"])
    if "label" not in stock:
        return cell
    head = "".join(f"#| {key}: {value}\n" for key, value in (stock | own).items())
    return cell | {"source": head + CELL_OPTION.sub("", cell["source"])}


def _written_for(version: str, cell: Cell) -> Cell:
    return cell | {"metadata": {"laprak": {"written_for": version}} | cell["metadata"]}


def written_for(cell: Cell) -> str | None:
    """The older release in whose notebook the student wrote this cell."""
    return cell["metadata"].get("laprak", {}).get("written_for")


@cache
def _retired() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads(RETIRED_NAMES.read_text(encoding="utf-8"))


def _with_retired_names(
    cells: list[Cell], retired: dict[str, dict[str, str]], notebook: str
) -> list[Cell]:
    """Defines, in a hidden cell, each variable that the student uses and stock no longer makes."""
    lines = retired.get("every", {}) | retired.get(notebook, {})
    undefined, completed = dict(lines), []
    for cell in cells:
        code = syntax(cell["source"] if is_code(cell) and written_for(cell) else "")
        used, changed = used_names(code), set(changed_names(code))
        if needed := [undefined.pop(name).strip() for name in list(undefined) if name in used]:
            completed.append(_hidden(cell, "names", needed))
        completed.append(cell)
        handed_on = retired.get("handed_on", {})
        if after := [handed_on[name] for name in lines if name in changed and name in handed_on]:
            undefined = {name: line for name, line in undefined.items() if name not in changed}
            completed.append(_hidden(cell, "after", after))
    return completed


def _hidden(beside: Cell, side: str, lines: list[str]) -> Cell:
    code = {"id": f"{side}-{beside['id']}"[:64], "source": "\n".join(lines)}
    return with_tags(beside, ["remove-cell"]) | code
