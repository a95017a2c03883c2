"""Which notebooks run, in what order, with which parameters."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from laprak.errors import InputError

Cell = dict[str, Any]

# "#| caption: …" speaks to the report, not to Python.
CELL_OPTION = re.compile(r"^#\| *([\w-]+) *: *(.*)\n?", re.MULTILINE)
TAGS_THAT_STEER = {"parameters", "skip-execution", "raises-exception"}


def tags(cell: Cell) -> list[str]:
    return cell["metadata"].get("tags", [])


@dataclass(frozen=True)
class Notebook:
    path: Path
    content: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        try:
            content = json.loads(path.read_bytes())
            cells = [cell for cell in content["cells"] if "injected-parameters" not in tags(cell)]
            for at, cell in enumerate(cells):
                cell["source"] = "".join(cell["source"])
                cell.setdefault("id", f"cell-{at}")
                if cell["cell_type"] == "code":
                    cell |= {"outputs": [], "execution_count": None}
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path.name} is not a readable notebook ({error}); save it again from Jupyter."
            ) from None
        return cls(path, content | {"cells": cells, "nbformat_minor": 5})

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def cells(self) -> list[Cell]:
        return self.content["cells"]

    @property
    def parameters_source(self) -> str:
        return "\n".join(cell["source"] for cell in self.cells if "parameters" in tags(cell))

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"^(\w+)\s*(?::[^=\n]+)?=", self.parameters_source, re.MULTILINE)

    @property
    def code(self) -> list[tuple[str, list[str]]]:
        """All that can change what the notebook computes."""
        return [
            (CELL_OPTION.sub("", cell["source"]), sorted(TAGS_THAT_STEER.intersection(tags(cell))))
            for cell in self.cells
            if cell["cell_type"] == "code"
        ]

    @property
    def options(self) -> dict[str, Any]:
        return self.content["metadata"].get("laprak", {})

    def applies_to(self, facts: Mapping[str, object]) -> bool:
        return all(facts.get(key) in some for key, some in self.options.get("applies", {}).items())


@dataclass(frozen=True)
class Step:
    notebook: Notebook
    parameters: dict[str, Any]
    # The swept parameter's value; None for a notebook that runs once.
    value: int | None
    name: str

    def sees(self, earlier: "Step") -> bool:
        return self.value is None or earlier.value in (None, self.value)


def position(name: str) -> tuple[int, str]:
    number = re.match(r"\d*", name)
    return int(number[0] or 0) if number else 0, name


def find_notebooks(folder: Path) -> list[Notebook]:
    paths = sorted(folder.glob("[0-9]*.ipynb"), key=lambda path: position(path.stem))
    return [Notebook.read(path) for path in paths]


def make_plan(
    notebooks: Sequence[Notebook], parameters: Mapping[str, Any], swept: str, values: Sequence[int]
) -> list[Step]:
    """A notebook gets only the parameters that it declares, so no other can make it run again."""
    steps = []
    for notebook in notebooks:
        own = {name: parameters[name] for name in notebook.parameters if name in parameters}
        if swept not in notebook.parameters:
            steps.append(Step(notebook, own, None, notebook.name))
            continue
        steps += [
            Step(notebook, own | {swept: value}, value, f"{notebook.name}_{swept}{value}")
            for value in values
        ]
    return steps
