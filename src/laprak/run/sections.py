"""What executed notebooks show, as the sections of BAB IV."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from laprak.execution.plan import about
from laprak.results.base import TABLE_MIME, Cell, Table
from laprak.workspace.cells import CELL_OPTION, options, tags, with_tags
from laprak.workspace.methods import method_named
from laprak.workspace.origin import Origin

# An nbagg, or a method's name.
Variant = int | str
Runs = dict[Variant | None, dict[str, Any]]

IMAGE_TYPES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg"}
TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|^.*\r(?!\n)", re.MULTILINE)
HEADING = re.compile(r"\A\s*#{1,6}[ \t]+(.+)\n?")


@dataclass(frozen=True)
class Executed:
    """One notebook's runs by variant, under None if it runs once."""

    path: Path
    runs: Runs
    is_stock: bool


@dataclass(frozen=True)
class Picture:
    content: bytes
    suffix: str


@dataclass(frozen=True)
class Shown:
    """`kind` is markdown, code or text for a str; else it is a table or a figure."""

    kind: str
    content: str | Table | Picture
    origin: Origin
    # The label, which also names the exported file.
    name: str = ""
    caption: str = ""
    variant: Variant | None = None
    is_labelled: bool = False
    # Whether it holds the tables of all variants.
    is_stacked: bool = False
    # `#| print:` may say "best" (model only), "brief" (if short), "long" or "cited".
    printing: str = ""
    # A short report prints it, if that compares at most this many methods.
    in_short: float = math.inf


@dataclass
class CellView:
    label: str | None
    shown: list[Shown]


@dataclass
class Section:
    id: str
    title: str
    origin: Origin
    is_own: bool = False
    cells: list[CellView] = field(default_factory=list)

    @property
    def shown(self) -> list[Shown]:
        return [item for cell in self.cells for item in cell.shown]


def variant_title(variant: Variant | None) -> Cell:
    return method_named(variant).title if isinstance(variant, str) else variant


def variant_heading(variant: Variant | None) -> str:
    return f"nbagg = {variant}" if isinstance(variant, int) else str(variant_title(variant))


def section_tag(cell: dict[str, Any]) -> str | None:
    return next((tag[8:] for tag in tags(cell) if tag.startswith("section:")), None)


def collect_sections(notebooks: Sequence[Executed], terms: dict[str, str]) -> list[Section]:
    """A section starts with each notebook, and at each cell tagged `section:NAME`."""
    sections: list[Section] = []
    names: set[str] = set()
    imports: set[str] = set()
    for notebook in notebooks:
        stem = re.sub(r"^\d+[\W_]*", "", notebook.path.stem) or notebook.path.stem
        started = False
        for cells in _aligned_cells(notebook.runs):
            cell = _as_printed(next(iter(cells.values())), imports)
            origin = Origin(
                f"{notebook.path.name}, cell {about(cell)['number']}",
                cell["source"],
                (notebook.path.parent, notebook.path.parent.parent),
                cell.get("attachments", {}),
                in_notebook=True,
            )
            named = section_tag(cell)
            if "remove-cell" in tags(cell) and not named:
                continue
            source = cell["source"]
            if named or not started:
                heading = HEADING.match(source) if cell["cell_type"] == "markdown" else None
                title = heading[1] if heading else stem.replace("_", " ").title()
                source = source[heading.end() :] if heading else source
                continues = "remove-cell" in tags(cell) and sections and sections[-1].id == named
                if not continues:
                    wanted = named if named and f"sec-{named}" not in names else stem
                    id_ = _unused("sec-" + re.sub(r"\W", "_", wanted), names)[4:]
                    sections.append(Section(id_, title, origin, not notebook.is_stock))
                started = True
            if "remove-cell" in tags(cell) or cell["cell_type"] == "raw":
                continue
            if cell["cell_type"] == "markdown":
                view = CellView(None, [Shown("markdown", source, origin)])
            else:
                view = _code_cell(cell, cells, origin, sections[-1].id, names, terms)
            view.shown = [replace(item, in_short=_in_short(item, cell)) for item in view.shown]
            sections[-1].cells.append(view)
    return sections


def _in_short(item: Shown, cell: dict[str, Any]) -> float:
    """The tag `short` keeps a stock cell's output, `short-code` its code too; `:3` may follow."""
    for tag in tags(cell):
        name, _, most = tag.partition(":")
        if name == "short-code" or (name == "short" and item.kind != "code"):
            return int(most) if most.isdigit() else math.inf
    return math.inf if about(cell)["own"] else 0


def _as_printed(cell: dict[str, Any], imports: set[str]) -> dict[str, Any]:
    """Each notebook imports what it uses, but a reader needs to see an import once."""
    own, hidden = about(cell)["own"], {"remove-cell", "remove-input"}.intersection(tags(cell))
    if cell["cell_type"] != "code":
        return cell
    if own and about(cell)["stock_id"] and "remove-cell" in hidden:
        # The student typed into a cell that laprak hid, and expects to see what it draws.
        return with_tags(cell, ["remove-input"])
    if hidden:
        return cell
    lines = cell["source"].splitlines()
    kept = lines if own else [line for line in lines if line not in imports]
    imports.update(line for line in lines if re.match(r"(from \S+ )?import [^(]+$", line))
    return cell | {"source": "\n".join(kept)}


def _unused(name: str, names: set[str]) -> str:
    """A copied cell or notebook brings its labels along."""
    free, count = name, 1
    while free in names:
        count += 1
        free = f"{name}-{count}"
    names.add(free)
    return free


def _aligned_cells(runs: Runs) -> Iterator[Runs]:
    """Each cell as it stands in every run."""
    own = [
        [cell for cell in run["cells"] if "injected-parameters" not in tags(cell)]
        for run in runs.values()
    ]
    for cells in zip(*own, strict=True):
        if "parameters" not in tags(cells[0]):
            yield dict(zip(runs, cells, strict=True))


def _translated(item: Shown, sides: str, terms: dict[str, str]) -> Shown:
    """`#| translate: rows columns`. Only a cell knows which headings are not from the data."""
    if not isinstance(table := item.content, Table):
        return item
    names = table.index_columns
    if "columns" in sides:
        columns = (*table.columns[:names], *(terms.get(c, c) for c in table.columns[names:]))
        table = table.model_copy(update={"columns": columns})
    if "rows" in sides:
        rows = [(terms.get(str(first), first), *rest) for first, *rest in table.rows]
        table = table.model_copy(update={"rows": tuple(rows)})
    return replace(item, content=table)


def _code_cell(
    cell: dict[str, Any],
    cells: Runs,
    origin: Origin,
    section: str,
    names: set[str],
    terms: dict[str, str],
) -> CellView:
    said = options(cell["source"])
    source, label = CELL_OPTION.sub("", cell["source"]).strip("\n"), said.get("label")
    shown = [Shown("code", source, origin)] if source and "remove-input" not in tags(cell) else []
    if "remove-output" in tags(cell):
        return CellView(label, shown)
    outputs = {
        variant: [
            _translated(item, said.get("translate", ""), terms)
            for item in cell_outputs(one, origin)
        ]
        for variant, one in cells.items()
    }
    for item in _merge_runs(outputs, said.get("absent"), terms):
        if item.kind in ("table", "figure"):
            prefix = "tbl-" if item.kind == "table" else "fig-"
            name = label if label and label.startswith(prefix) else prefix + section + "-1"
            name = re.sub(r"[^\w-]", "_", name)
            name = _unused(name if item.variant is None else f"{name}-{item.variant}", names)
            caption = said.get("caption") or said.get(prefix + "cap", "")
            item = replace(
                item,
                name=name,
                caption=caption,
                is_labelled=label is not None,
                printing=said.get("print", ""),
            )
        shown.append(item)
    return CellView(label, shown)


def cell_outputs(cell: dict[str, Any], origin: Origin) -> list[Shown]:
    found: list[Shown] = []
    draws = any(IMAGE_TYPES.keys() & out.get("data", {}).keys() for out in cell["outputs"])
    for output in cell["outputs"]:
        data, text = output.get("data", {}), ""
        if image_type := next((kind for kind in IMAGE_TYPES if kind in data), None):
            raw = data[image_type]
            content = raw.encode() if image_type.endswith("xml") else base64.b64decode(raw)
            found.append(Shown("figure", Picture(content, IMAGE_TYPES[image_type]), origin))
        elif TABLE_MIME in data:
            table = Table.model_validate(data[TABLE_MIME])
            if table.rows and len(table.columns) > table.index_columns:
                found.append(Shown("table", table, origin))
        elif written := data.get("text/markdown") or data.get("text/latex"):
            found.append(Shown("markdown", written, origin))
        elif "text/html" in data and data.get("text/plain", "<").startswith("<"):
            from lxml.html import fragment_fromstring

            text = fragment_fromstring(data["text/html"], create_parent=True).text_content() + "\n"
        elif output.get("name") == "stdout":
            text = output["text"]
        # Beside a plot, a cell's value is only the name of a matplotlib object.
        elif "text/plain" in data and not (draws and output["output_type"] == "execute_result"):
            text = data["text/plain"] + "\n"
        if text and found and found[-1].kind == "text":
            text = f"{found.pop().content}{text}"
        if text:
            found.append(Shown("text", TERMINAL_CODES.sub("", text), origin))
    return found


def _merge_runs(
    outputs: dict[Variant | None, list[Shown]], absent: str | None, terms: dict[str, str]
) -> list[Shown]:
    """One output for all variants where they are alike; else each run's in turn."""
    (first_variant, shown), *others = outputs.items()
    if not others and not isinstance(first_variant, int):
        return shown
    if len({tuple(item.kind for item in run) for run in outputs.values()}) > 1:
        groups = [{variant: item} for variant, run in outputs.items() for item in run]
    else:
        groups = [
            dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)
        ]
    merged, axis = [], "nbagg" if isinstance(first_variant, int) else terms["method"]
    for group in groups:
        first = next(iter(group.values()))
        tables = {n: item.content for n, item in group.items() if isinstance(item.content, Table)}
        if first.kind == "text":
            texts = {variant_heading(n): str(item.content).rstrip() for n, item in group.items()}
            gap = "\n" if any("\n" in text for text in texts.values()) else " "
            lines = [f"[{heading}]{gap}{text}" for heading, text in texts.items()]
            merged.append(replace(first, content="\n".join(lines)))
        elif len({table.columns for table in tables.values()}) == 1:
            merged.append(replace(first, content=_stack(tables, absent, axis), is_stacked=True))
        else:
            merged += [replace(item, variant=variant) for variant, item in group.items()]
    return merged


def _stack(tables: dict[Variant | None, Table], absent: str | None, axis: str) -> Table:
    """Series side by side; data frames one below another."""
    first = next(iter(tables.values()))
    values = {n: {row[:-1]: row[-1] for row in table.rows} for n, table in tables.items()}
    if first.is_series and all(len(values[n]) == len(table.rows) for n, table in tables.items()):
        keys = dict.fromkeys(key for run in reversed(values.values()) for key in run)
        filler: Cell = int(absent) if absent and absent.isdigit() else absent
        return Table(
            columns=(*first.columns[:-1], *map(variant_heading, tables)),
            rows=tuple((*key, *(run.get(key, filler) for run in values.values())) for key in keys),
            index_columns=first.index_columns,
            total_rows=len(keys),
        )
    return Table(
        columns=(axis, *first.columns),
        rows=tuple((variant_title(n), *row) for n, table in tables.items() for row in table.rows),
        index_columns=first.index_columns + 1,
        total_rows=sum(table.total_rows for table in tables.values()),
    )


def tables_of(sections: Sequence[Section]) -> dict[str, Table]:
    shown = (item for section in sections for item in section.shown)
    return {item.name: item.content for item in shown if isinstance(item.content, Table)}
