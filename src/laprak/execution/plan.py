"""Which cells of a notebook run, how often, and with which parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from laprak.workspace.cells import (
    Cell,
    body,
    cell_conditions,
    changed_names,
    is_code,
    options,
    steering,
    syntax,
    tags,
)
from laprak.workspace.notebook_file import Notebook

Facts = Mapping[str, object]

FINISH = "step.finish()"


@dataclass(frozen=True)
class Step:
    notebook: Notebook
    # Each has its number in Jupyter, and whether it is the student's, in its metadata.
    cells: list[Cell]
    parameters: dict[str, Any]
    # The nbagg, or the method, that it runs for; None for a notebook that runs once.
    value: int | str | None
    name: str

    @property
    def code(self) -> list[tuple[str, list[str]]]:
        """All that can change what the notebook computes."""
        return [(body(cell), steering(cell)) for cell in self.cells if is_code(cell)]

    def sees(self, earlier: "Step") -> bool:
        return self.value is None or earlier.value in (None, self.value)


def holds(wanted: Mapping[str, Sequence[object]], facts: Facts) -> bool:
    """A fact that is a tuple holds if any of its values does."""
    known = {key: fact if isinstance(fact, tuple) else (fact,) for key, fact in facts.items()}
    return all(
        set(map(str, some)).intersection(map(str, known.get(key, ())))
        for key, some in wanted.items()
    )


def applies(notebook: Notebook, facts: Facts) -> bool:
    return holds(notebook.options.get("applies", {}), facts)


def steps_for(
    notebook: Notebook, facts: Facts, parameters: Mapping[str, Any], swept: str
) -> list[Step]:
    """A notebook gets only the parameters that it declares, so no other can make it run again."""
    if not applies(notebook, facts):
        return []
    cells = _shown_after_changes(notebook, _cells_that_apply(notebook, facts))
    own = {name: parameters[name] for name in notebook.parameters if name in parameters}
    if swept not in own:
        return [Step(notebook, cells, own, None, notebook.name)]

    def name(value: int | str) -> str:
        if isinstance(value, int):
            return f"{notebook.name}_{swept}{value}"
        return notebook.name + f"_{value}" * (len(own[swept]) > 1)

    return [Step(notebook, cells, own | {swept: v}, v, name(v)) for v in own[swept]]


def _cells_that_apply(notebook: Notebook, facts: Facts) -> list[Cell]:
    cells = []
    for number, cell in enumerate(notebook.cells, start=1):
        if holds(cell_conditions(cell), facts):
            if cell["id"] not in notebook.own_ids:
                cell = cell | {"source": filled_in(cell["source"], facts)}
            known = cell["metadata"].get("laprak", {}) | {
                "number": number,
                "own": cell["id"] in notebook.own_ids,
                "stock_id": cell["id"] in notebook.released,
            }
            cells.append(cell | {"metadata": cell["metadata"] | {"laprak": known}})
    return cells


def filled_in(source: str, facts: Facts) -> str:
    """`#| code: NAME` stands for the code that the settings give under that name."""
    name = options(source).get("code", "")
    return str(facts[name]) if name in facts else source


def about(cell: Cell) -> dict[str, Any]:
    return cell["metadata"]["laprak"]


def _shown_after_changes(notebook: Notebook, cells: list[Cell]) -> list[Cell]:
    """A stock table of what the student changes further down is shown after that change."""
    shown = set(notebook.options.get("shows", ()))
    end = next((at for at, cell in enumerate(cells) if FINISH in cell["source"]), 0)
    changing = [
        at
        for at, cell in enumerate(cells[:end])
        if is_code(cell)
        and about(cell)["own"]
        and shown.intersection(changed_names(syntax(cell["source"])))
    ]
    cut, before, moved = max(changing, default=0), [], []
    for at, cell in enumerate(cells[:cut]):
        is_table = is_code(cell) and "label" in options(cell["source"])
        if (
            at in changing
            or not about(cell)["stock_id"]
            or not (is_table or "follow" in tags(cell))
        ):
            before.append(cell)
            continue
        moved.append(cell)
        if is_table:
            # The cells between may use a name that it defines.
            hidden = {"tags": ["remove-cell"], "laprak": about(cell) | {"stock_id": False}}
            before.append(cell | {"id": f"{cell['id']}-early", "metadata": hidden})
    return [*before, *cells[cut : cut + 1], *moved, *cells[cut + 1 :]]
