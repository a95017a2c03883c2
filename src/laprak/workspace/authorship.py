"""All that the student changed in the notebooks and templates, for the Lampiran and for verify."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from laprak.common.text_files import read_text
from laprak.workspace.cells import is_code, tags
from laprak.workspace.migration import written_for
from laprak.workspace.notebook_file import Notebook
from laprak.workspace.packaged import METHODS, STOCK, TEMPLATES
from laprak.workspace.resolver import Workspace, stock_notebook


@dataclass(frozen=True)
class OwnWork:
    kind: Literal["code", "text", "removed", "template", "section", "file"]
    file: str
    text: str = ""
    # What laprak has in its place.
    stock: str = ""
    cell: int | None = None


def own_cells(notebook: Notebook) -> Iterator[OwnWork]:
    stock = {c["id"]: c for c in stock_notebook(notebook.stock).cells} if notebook.stock else {}
    name, released = notebook.path.name, notebook.released
    for number, cell in enumerate(notebook.cells, start=1):
        id_, before = cell["id"], stock.get(cell["id"])
        if cell["source"].strip() and notebook.digests[id_] != released.get(id_):
            kind: Literal["code", "text"] = "code" if is_code(cell) else "text"
            yield OwnWork(kind, name, _shown(cell), _shown(before) if before else "", number)
    # An edited cell of an older release stands for all the cells that it has been split into.
    older = tuple(cell["id"] for cell in notebook.cells if written_for(cell))
    for id_ in released:
        if id_ not in notebook.digests and not id_.startswith(older):
            yield OwnWork("removed", name, stock=stock[id_]["source"] if id_ in stock else "")


def _shown(cell: dict[str, str]) -> str:
    return cell["source"] + (f"\n(tags: {', '.join(tags(cell))})" if tags(cell) else "")


def own_templates(workspace: Workspace) -> Iterator[OwnWork]:
    for name in workspace.own_templates():
        merged = workspace.template(inside := name.removeprefix(f"{TEMPLATES}/"))
        paths = [STOCK / name, *sorted(STOCK.glob(f"{METHODS}/*/{glob.escape(inside)}"))]
        stock = next((read_text(path) for path in paths if path.is_file()), "")
        yield OwnWork("template", name, merged.text if merged else "", stock)
