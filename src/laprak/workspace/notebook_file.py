"""A notebook as it was saved, and which of its cells are the student's."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from laprak.errors import InputError
from laprak.workspace.cells import Cell, is_code, tags
from laprak.workspace.releases import CellDigest, cell_digest, today

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def notebook_json(notebook: dict[str, Any]) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n"


def position(name: str) -> tuple[int, str]:
    number = re.match(r"\d*", name)
    return int(number[0] or 0) if number else 0, name


@dataclass(frozen=True)
class Notebook:
    """Outputs and editors' metadata are left out: they are stale, and may hold paths."""

    path: Path
    cells: list[Cell]
    options: dict[str, Any]
    # The stock notebook that this one is, edited or renamed; None for the student's own.
    stock: str | None = None
    # What the stock cells need, though an edited parameters cell may not declare it.
    stock_parameters: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: Path, stock: str | None = None) -> "Notebook":
        try:
            content = json.loads(path.read_bytes())
            cells = [cell for cell in content["cells"] if "injected-parameters" not in tags(cell)]
            seen = set()
            for at, cell in enumerate(cells):
                cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
                cell["metadata"] = {
                    key: value
                    for key, value in cell["metadata"].items()
                    if key in ("tags", "laprak")
                }
                if cell.setdefault("id", f"cell-{at}") in seen:
                    cell["id"] = f"cell-{at}"
                seen.add(cell["id"])
                if is_code(cell):
                    cell |= {"outputs": [], "execution_count": None}
            return cls(path, cells, dict(content["metadata"].get("laprak", {})), stock)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path.name} is not a readable notebook ({error}); save it again from Jupyter."
            ) from None

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def content(self) -> dict[str, Any]:
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        return {
            "cells": self.cells,
            "metadata": metadata | {"laprak": self.options},
            "nbformat": 4,
            "nbformat_minor": 5,
        }

    @cached_property
    def digests(self) -> dict[str, CellDigest]:
        return {cell["id"]: cell_digest(cell) for cell in self.cells}

    @property
    def released(self) -> dict[str, CellDigest]:
        return today().notebooks.get(self.stock or "", {})

    @cached_property
    def own_ids(self) -> set[str]:
        """The cells whose code or text the student wrote. Jupyter leaves empty ones behind."""
        return {
            id_
            for cell in self.cells
            if cell["source"].strip()
            and (id_ := cell["id"])
            and (id_ not in self.released or self.released[id_].body != self.digests[id_].body)
        }

    @cached_property
    def has_own_code(self) -> bool:
        """Removing or moving stock cells changes what runs, too."""
        if any(is_code(cell) and cell["id"] in self.own_ids for cell in self.cells):
            return True
        return [id_ for id_ in self.digests if id_ in self.released] != list(self.released)

    @property
    def parameters_source(self) -> str:
        return "\n".join(cell["source"] for cell in self.cells if "parameters" in tags(cell))

    @property
    def parameters(self) -> list[str]:
        declared = re.findall(r"^(\w+)\s*(?::[^=\n]+)?=", self.parameters_source, re.MULTILINE)
        return list(dict.fromkeys([*declared, *self.stock_parameters]))

    def number_of(self, cell_id: str) -> int:
        """As Jupyter counts."""
        return list(self.digests).index(cell_id) + 1
