"""Opens a data file of any supported format as a grid of cells."""

import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from laprak.data.delimited import read_delimited
from laprak.data.grid import Cells, Grid, check_size
from laprak.errors import InputError, listed, suggestion

TEXT = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_grid(path: Path, sheet: str | None, target: str | None) -> Grid:
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in WORKBOOKS:
        raise InputError(f"{path.name} has no sheets; remove --sheet.")
    try:
        if suffix in TEXT:
            return read_delimited(path)
        if suffix in WORKBOOKS:
            return _read_workbook(path, sheet, target)
        if suffix == ".parquet":
            return _read_parquet(path)
    except (CalamineError, pa.ArrowException) as error:
        raise InputError(
            f"{path.name} cannot be read as {suffix} ({error}); open it and save it again, "
            "without a password."
        ) from None
    raise InputError(
        f"{path.name} is not in a format that laprak reads; unpack it or save it as one of "
        f"{', '.join((*TEXT, *WORKBOOKS, '.parquet'))}."
    )


def _read_workbook(path: Path, sheet: str | None, target: str | None) -> Grid:
    with CalamineWorkbook.from_path(path) as workbook:
        name = _choose_sheet(workbook, sheet, target)
        # calamine cannot tell which cells of an ODS file are merged.
        knows_merges = path.suffix.lower() != ".ods"
        chosen = workbook.get_sheet_by_name(name, load_merged_cells=knows_merges)
        check_size(chosen.height, chosen.width)
        rows = chosen.to_python(skip_empty_area=False)
        merged = _fill_down(rows, chosen.merged_cell_ranges or []) if knows_merges else 0
    index = pd.RangeIndex(1, len(rows) + 1)
    columns = [_typed_cells(column, index) for column in zip(*rows, strict=True)]
    return Grid(columns, sheet=name, merged_cells=merged)


def _fill_down(rows: list[list[Any]], ranges: list[Any]) -> int:
    """A value merged down a column holds for each of its rows. Returns the cells filled."""
    filled = 0
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(rows) and left < len(rows[top]) and rows[top][left] != "":
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
                filled += 1
    return filled


def _choose_sheet(workbook: CalamineWorkbook, asked: str | None, target: str | None) -> str:
    names = workbook.sheet_names
    if asked is not None:
        for name in sorted(names, key=lambda name: name != asked):
            if name.strip().casefold() == asked.strip().casefold():
                return name
        raise InputError(f"There is no sheet {asked!r}; {suggestion(asked, names)}")
    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(visible) <= 1:
        return (visible or names)[0]
    tops = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=30)
        for name in visible
    }
    wanted = (target or "").casefold()
    # A sheet of notes may name the target too, but has few rows or columns.
    tables = [name for name, top in tops.items() if len(top) > 5 and len(top[0]) > 1]
    holding = [
        name
        for name in tables
        if any(str(cell).strip().casefold() == wanted for row in tops[name] for cell in row)
    ]
    if target and len(holding) > 1:
        raise InputError(f"Sheets {listed(holding)} all hold {target!r}; choose one with --sheet.")
    return (holding or tables or visible)[0]


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return str(value)


def _typed_cells(values: tuple[Any, ...], index: pd.Index) -> Cells:
    numbers = [value if type(value) in (int, float) else np.nan for value in values]
    return Cells(
        pd.Series([_cell_text(value) for value in values], index=index, dtype="str"),
        pd.Series(numbers, index=index, dtype=float),
    )


def _read_parquet(path: Path) -> Grid:
    from pyarrow import parquet

    with path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        table = file.read()
    index = pd.RangeIndex(1, table.num_rows + 1)
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            continue
        text = pd.Series(column.cast(pa.large_string()).fill_null(""), index=index, dtype="str")
        typed = None
        if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
            numbers = pd.Series(column.cast(pa.float64()).to_numpy(), index=index)
            typed = numbers.where(np.isfinite(numbers))
        names.append(name)
        columns.append(Cells(text, typed))
    return Grid(columns, names)
